//! Players whose each move follows from the move before it, and from a view that never fades.

use strum::EnumString;

use super::map::{Map, START};
use super::scout::Scout;
use super::solution::is_safe;
use crate::grid::Direction;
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
    /// With a view, it heads for what it can reach close by, and skips dead ends that it sees.
    pub view: Option<usize>,
}

impl Mindless {
    /// Its moves, and whether they reach the goal.
    pub fn play(self, map: &Map, budget: u32, random: &mut Random) -> (Vec<Direction>, bool) {
        let maze = &map.maze;
        let mut explorer = Explorer::new(maze, &START);
        let mut scout = self.view.map(|reach| Scout::new(maze, &explorer, reach));
        let mut heading = Direction::ALL[random.below(4)];
        let mut habit = self.habit.settle(random);
        let mut moves = Vec::new();
        while moves.len() < budget as usize && !explorer.state.reached_goal {
            let ways = habit.preferences(heading, random);
            let here = explorer.state.cell;
            let mut open =
                ways.into_iter().filter(|&way| is_safe(maze, &explorer, maze.grid.step(here, way)));
            let promising = scout.as_ref().and_then(|scout| scout.look(here, ways));
            let Some(way) = promising.or_else(|| open.next()) else { break };
            if explorer.go(maze, way).used.is_some() {
                habit = self.habit.settle(random);
                if let Some(scout) = &mut scout {
                    scout.update(&explorer);
                }
            }
            moves.push(way);
            heading = way;
        }
        (moves, explorer.state.reached_goal)
    }
}
