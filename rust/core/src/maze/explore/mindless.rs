//! Players that keep no map: each move follows from the view and the move before it.

use strum::EnumString;

use super::careful::aim_at;
use super::map::{Map, START};
use super::play::Sight;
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
    NoTurningBack,
}

/// It never walks into a wall, a locked door or a trap.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mindless {
    pub habit: Habit,
    /// With a sight, it heads for what it can reach in view, and skips dead ends that it sees.
    pub sight: Option<Sight>,
}

impl Mindless {
    /// Its moves, and whether they reach the goal.
    pub fn play(self, map: &Map, budget: u32, random: &mut Random) -> (Vec<Direction>, bool) {
        let maze = &map.maze;
        let mut explorer = Explorer::new(maze, &START);
        let mut scout = Scout { maze, marks: maze.grid.table(0), looks: 0, queue: Vec::new() };
        let mut heading = Direction::ALL[random.below(4)];
        let mut moves = Vec::new();
        while moves.len() < budget as usize && !explorer.state.reached_goal {
            let ways = self.preferences(heading, random);
            let here = explorer.state.cell;
            let mut open =
                ways.into_iter().filter(|&way| is_safe(maze, &explorer, maze.grid.step(here, way)));
            let promising = self.sight.and_then(|sight| scout.look(&explorer, sight, ways));
            let Some(way) = promising.or_else(|| open.next()) else { break };
            explorer.go(maze, way);
            moves.push(way);
            heading = way;
        }
        (moves, explorer.state.reached_goal)
    }

    fn preferences(self, heading: Direction, random: &mut Random) -> [Direction; 4] {
        let left = match heading {
            Direction::Up | Direction::Down => heading.transposed(),
            Direction::Left | Direction::Right => heading.transposed().opposite(),
        };
        let mut ways = [left, heading, left.opposite(), heading.opposite()];
        match self.habit {
            Habit::LeftHand => {}
            Habit::RightHand => ways.swap(0, 2),
            Habit::NoTurningBack => random.shuffle(&mut ways[..3]),
            Habit::Random => random.shuffle(&mut ways),
        }
        ways
    }
}

/// Searches the view. It keeps nothing from one look to the next but its buffers.
struct Scout<'a> {
    maze: &'a Maze,
    marks: Vec<u32>,
    looks: u32,
    /// Each cell found, with the place among the preferred ways of the first move towards it.
    queue: Vec<(Cell, usize)>,
}

impl Scout<'_> {
    /// The way to the nearest thing worth having, or else the first of `ways` that leaves the view.
    fn look(
        &mut self,
        explorer: &Explorer,
        sight: Sight,
        ways: [Direction; 4],
    ) -> Option<Direction> {
        let (maze, here) = (self.maze, explorer.state.cell);
        let [rows, cols] = sight.window(&maze.grid, here);
        let on_rim = |cell| {
            let (row, col) = maze.grid.position(cell);
            row == rows.start || row + 1 == rows.end || col == cols.start || col + 1 == cols.end
        };
        let in_view = |cell| {
            let (row, col) = maze.grid.position(cell);
            rows.contains(&row) && cols.contains(&col)
        };
        self.looks += 1;
        self.marks[here.index()] = self.looks;
        self.queue.clear();
        self.queue.push((here, 0));
        let (mut visited, mut leads_on) = (0, ways.len());
        while let Some(&(cell, first)) = self.queue.get(visited) {
            visited += 1;
            for (place, way) in ways.into_iter().enumerate() {
                let next = maze.grid.step(cell, way);
                if self.marks[next.index()] == self.looks
                    || !is_safe(maze, explorer, next)
                    || !in_view(next)
                {
                    continue;
                }
                let first = if cell == here { place } else { first };
                if aim_at(maze, explorer, next).is_some() {
                    return Some(ways[first]);
                }
                if on_rim(next) {
                    leads_on = leads_on.min(first);
                }
                self.marks[next.index()] = self.looks;
                self.queue.push((next, first));
            }
        }
        ways.get(leads_on).copied()
    }
}
