//! Guesses from where the objects lie, which is on the walk or near it.

use crate::Result;
use crate::interrupt::Interrupt;
use crate::maze::explorer::{Blocked, Start, State};
use crate::maze::layout::Maze;
use crate::maze::walk::{Explorer, Walk};
use crate::maze::wander::first_late_move;
use crate::maze::wander::path::Path;
use crate::maze::wander::placing::near_sites;
use crate::random::Random;

/// The moves and cells that all the drawn walks of one guess may take.
const WORK: usize = 40_000;
const MOST_VOTERS: usize = 16;
/// The logarithm of the odds against each thing that a real trial never has.
const IMPOSSIBLE: f64 = 8.0;
/// The odds below are rough, so a vote takes only this root of them.
const DOUBT: f64 = 4.0;

/// Draws walks as the generator does, and gives the ends of those that best fit the objects, each
/// with the weight of its vote. Of the real moves it knows only how many they are.
pub fn from_objects(walk: &Walk, interrupt: &Interrupt) -> Result<Vec<(f64, State)>> {
    let (maze, length) = (&*walk.maze, walk.moves.len());
    let floor = maze.grid.floor_cells().len();
    let work = length + floor / 2;
    let mut random = Random::new(0);
    let mut drawn = Vec::new();
    for _ in 0..(WORK / work).max(2) {
        interrupt.check(work)?;
        let path = Path::plan(&maze.grid, maze.entry, floor, length, &mut random);
        let (end, flaws) = rehearse(maze, &walk.start, &path);
        drawn.push((fit(maze, &path) - IMPOSSIBLE * flaws, end));
    }
    drawn.sort_by(|left, right| right.0.total_cmp(&left.0));
    drawn.truncate(MOST_VOTERS);
    let best = drawn[0].0;
    Ok(drawn.into_iter().map(|(fit, end)| (((fit - best) / DOUBT).exp(), end)).collect())
}

/// The logarithm of the chance that the pieces would lie where they do, were this the walk.
fn fit(maze: &Maze, path: &Path) -> f64 {
    let pieces = maze.pieces().len();
    let near = near_sites(maze, path, pieces);
    let on_walk = maze.pieces().iter().filter(|&&(cell, _)| path.has(cell)).count();
    let beside = near.iter().filter(|&&cell| cell != maze.goal && !maze.is_free(cell)).count();
    let placed = |count: usize, cells: usize, chance: f64| -> f64 {
        (0..count).map(|taken| (chance / (cells - taken) as f64).ln()).sum()
    };
    // A short walk fills up, and then every further piece lies beside it.
    let is_full = on_walk + 1 >= path.discoveries.len();
    placed(on_walk, path.discoveries.len(), 0.65)
        + placed(beside, near.len(), if is_full { 0.9 } else { 0.35 })
        - IMPOSSIBLE * (pieces - on_walk - beside) as f64
}

/// The end of a drawn walk, and how many of a shut door and an early death it meets.
fn rehearse(maze: &Maze, start: &Start, path: &Path) -> (State, f64) {
    let mut explorer = Explorer::new(maze, start);
    let (mut shut_out, mut died_early) = (false, false);
    for (index, &direction) in path.moves.iter().enumerate() {
        let step = explorer.go(maze, direction);
        shut_out |= !matches!(step.blocked, None | Some(Blocked::WallOrOutside | Blocked::Dead));
        died_early |= step.died && index < first_late_move(path.moves.len());
    }
    (explorer.state, f64::from(u8::from(shut_out) + u8::from(died_early)))
}
