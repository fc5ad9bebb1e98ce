//! Runs a list of moves, and finds any step of it again.

use std::sync::Arc;

use super::explorer::{Rules, Start, State, Step};
use super::layout::Maze;
use super::misreading::Misreading;
use crate::grid::{Cell, Direction};
use crate::{Error, Result};

pub const MAX_MOVES: usize = 10_000_000;
const NEVER: u32 = u32::MAX;
const MOVES_PER_SNAPSHOT: usize = 64;

/// An explorer under way, who remembers the move (from 0) that used each piece.
#[derive(Clone)]
pub(super) struct Explorer {
    pub state: State,
    used_at: Vec<u32>,
    moves_made: u32,
}

impl Explorer {
    pub fn new(maze: &Maze, start: &Start) -> Self {
        let used_at = vec![NEVER; maze.pieces().len()];
        Self { state: State::new(maze.entry, start), used_at, moves_made: 0 }
    }

    pub fn has_used(&self, piece: usize) -> bool {
        self.used_at[piece] != NEVER
    }

    #[inline(always)]
    pub fn go(&mut self, maze: &Maze, direction: Direction) -> Step {
        self.go_under(None, maze, direction)
    }

    #[inline(always)]
    fn go_under(&mut self, rules: Rules, maze: &Maze, direction: Direction) -> Step {
        let used_at = &self.used_at;
        let step = self.state.make_move(maze, direction, |piece| used_at[piece] != NEVER, rules);
        if let Some(piece) = step.used {
            self.used_at[piece] = self.moves_made;
        }
        self.moves_made += 1;
        step
    }
}

/// A maze, a start and moves, with the state that they end in.
#[derive(Debug, Clone)]
pub struct Walk {
    pub maze: Arc<Maze>,
    pub start: Start,
    pub moves: Vec<Direction>,
    pub end: State,
    used_at: Vec<u32>,
}

impl Walk {
    pub fn run(maze: Arc<Maze>, start: Start, moves: Vec<Direction>) -> Result<Self> {
        check_length(moves.len())?;
        let mut explorer = Explorer::new(&maze, &start);
        for &direction in &moves {
            explorer.go(&maze, direction);
        }
        Ok(Self { maze, start, moves, end: explorer.state, used_at: explorer.used_at })
    }

    /// What happens in each move, and the state that it leaves.
    pub fn steps(&self) -> impl Iterator<Item = (Step, State)> {
        let mut explorer = Explorer::new(&self.maze, &self.start);
        self.moves
            .iter()
            .map(move |&direction| (explorer.go(&self.maze, direction), explorer.state))
    }

    /// The state that the moves end in for one who misreads the rules so.
    pub fn misread(&self, misreading: Misreading) -> State {
        let mut explorer = Explorer::new(&self.maze, &self.start);
        for &direction in &self.moves {
            explorer.go_under(Some(misreading), &self.maze, direction);
        }
        explorer.state
    }

    /// The cell after every `interval`-th move.
    pub fn checkpoints(&self, interval: usize) -> Vec<Cell> {
        let mut explorer = Explorer::new(&self.maze, &self.start);
        let follow = |stretch: &[Direction]| {
            for &direction in stretch {
                explorer.go(&self.maze, direction);
            }
            explorer.state.cell
        };
        self.moves.chunks_exact(interval.max(1)).map(follow).collect()
    }

    /// Each piece that was used, as (move from 0, place in [`Maze::pieces`]), earliest first.
    pub fn uses(&self) -> Vec<(u32, usize)> {
        let all = self.used_at.iter().copied().zip(0..);
        let mut uses: Vec<_> = all.filter(|&(moment, _)| moment != NEVER).collect();
        uses.sort_unstable();
        uses
    }

    fn replay(&self, state: &mut State, index: usize) -> Step {
        let is_used = |piece: usize| (self.used_at[piece] as usize) < index;
        state.make_move(&self.maze, self.moves[index], is_used, None)
    }
}

pub(super) fn check_length(moves: usize) -> Result<()> {
    if moves > MAX_MOVES {
        return Err(Error::Invalid(format!(
            "the walk has more than {MAX_MOVES} moves, which is the limit; \
             use a smaller maze, fewer objects or fewer moves"
        )));
    }
    Ok(())
}

/// Keeps a state now and then, and replays from the nearest to give any step.
pub struct Trace {
    walk: Arc<Walk>,
    snapshots: Vec<State>,
}

impl Trace {
    pub fn new(walk: Arc<Walk>) -> Self {
        let mut state = State::new(walk.maze.entry, &walk.start);
        let mut snapshots = Vec::with_capacity(walk.moves.len().div_ceil(MOVES_PER_SNAPSHOT));
        for index in 0..walk.moves.len() {
            if index.is_multiple_of(MOVES_PER_SNAPSHOT) {
                snapshots.push(state);
            }
            walk.replay(&mut state, index);
        }
        Self { walk, snapshots }
    }

    /// The move at `index` (from 0): its direction, the state before, what happened, the state after.
    pub fn step(&self, index: usize) -> Option<(Direction, State, Step, State)> {
        let direction = *self.walk.moves.get(index)?;
        let mut state = self.snapshots[index / MOVES_PER_SNAPSHOT];
        for earlier in index - index % MOVES_PER_SNAPSHOT..index {
            self.walk.replay(&mut state, earlier);
        }
        let before = state;
        let step = self.walk.replay(&mut state, index);
        Some((direction, before, step, state))
    }
}
