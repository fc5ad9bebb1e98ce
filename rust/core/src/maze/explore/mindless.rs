//! Players that keep no map: each move follows from the view and the move before it.

use strum::EnumString;

use super::careful::aim_at;
use super::map::{Map, START};
use super::solution::is_safe;
use crate::grid::{Cell, Direction};
use crate::maze::layout::Maze;
use crate::maze::walk::Explorer;
use crate::random::Random;

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Habit {
    Random,
    LeftHand,
    RightHand,
    /// Tosses a coin for the hand at the start, and after each piece that it uses.
    EitherHand,
    NoTurningBack,
}

impl Habit {
    fn settle(self, random: &mut Random) -> Self {
        match self {
            Self::EitherHand => [Self::LeftHand, Self::RightHand][random.below(2)],
            _ => self,
        }
    }

    fn preferences(self, heading: Direction, random: &mut Random) -> [Direction; 4] {
        let left = match heading {
            Direction::Up | Direction::Down => heading.transposed(),
            Direction::Left | Direction::Right => heading.transposed().opposite(),
        };
        let mut ways = [left, heading, left.opposite(), heading.opposite()];
        match self {
            Self::LeftHand | Self::EitherHand => {}
            Self::RightHand => ways.swap(0, 2),
            Self::NoTurningBack => random.shuffle(&mut ways[..3]),
            Self::Random => random.shuffle(&mut ways),
        }
        ways
    }
}

/// It never walks into a wall, a locked door or a trap.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mindless {
    pub habit: Habit,
    /// With a view, it heads for what it can reach within it, and skips dead ends that it sees.
    pub view: Option<usize>,
}

impl Mindless {
    /// Its moves, and whether they reach the goal.
    pub fn play(self, map: &Map, budget: u32, random: &mut Random) -> (Vec<Direction>, bool) {
        let maze = &map.maze;
        let mut explorer = Explorer::new(maze, &START);
        let mut scout = Scout { maze, marks: maze.grid.table(0), looks: 0, queue: Vec::new() };
        let mut heading = Direction::ALL[random.below(4)];
        let mut habit = self.habit.settle(random);
        let mut moves = Vec::new();
        while moves.len() < budget as usize && !explorer.state.reached_goal {
            let ways = habit.preferences(heading, random);
            let here = explorer.state.cell;
            let mut open =
                ways.into_iter().filter(|&way| is_safe(maze, &explorer, maze.grid.step(here, way)));
            let promising = self.view.and_then(|view| scout.look(&explorer, view, ways));
            let Some(way) = promising.or_else(|| open.next()) else { break };
            if explorer.go(maze, way).used.is_some() {
                habit = self.habit.settle(random);
            }
            moves.push(way);
            heading = way;
        }
        (moves, explorer.state.reached_goal)
    }
}

/// Searches the view. It keeps nothing from one look to the next but its buffers.
struct Scout<'a> {
    maze: &'a Maze,
    marks: Vec<u32>,
    looks: u32,
    queue: Vec<Found>,
}

#[derive(Clone, Copy)]
struct Found {
    cell: Cell,
    /// The rows and the columns from the player.
    offset: [isize; 2],
    /// The place, among the preferred ways, of the first move towards it.
    first: usize,
}

impl Scout<'_> {
    /// The way to the nearest thing worth having, or else the first of `ways` that leaves the view.
    fn look(
        &mut self,
        explorer: &Explorer,
        view: usize,
        ways: [Direction; 4],
    ) -> Option<Direction> {
        let (maze, here) = (self.maze, explorer.state.cell);
        self.looks += 1;
        self.marks[here.index()] = self.looks;
        self.queue.clear();
        self.queue.push(Found { cell: here, offset: [0; 2], first: 0 });
        let (mut visited, mut leads_on) = (0, ways.len());
        while let Some(&from) = self.queue.get(visited) {
            visited += 1;
            for (place, way) in ways.into_iter().enumerate() {
                let cell = maze.grid.step(from.cell, way);
                if !maze.grid.is_floor(cell) || self.marks[cell.index()] == self.looks {
                    continue;
                }
                let [down, right] = [[-1, 0], [1, 0], [0, -1], [0, 1]][way as usize];
                let offset = [from.offset[0] + down, from.offset[1] + right];
                let away = offset[0].unsigned_abs().max(offset[1].unsigned_abs());
                if away > view || !is_safe(maze, explorer, cell) {
                    continue;
                }
                let first = if from.cell == here { place } else { from.first };
                if aim_at(maze, explorer, cell).is_some() {
                    return Some(ways[first]);
                }
                if away == view {
                    leads_on = leads_on.min(first);
                }
                self.marks[cell.index()] = self.looks;
                self.queue.push(Found { cell, offset, first });
            }
        }
        ways.get(leads_on).copied()
    }
}
