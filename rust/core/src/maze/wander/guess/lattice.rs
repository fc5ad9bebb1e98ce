//! Guesses from the border and the pillars that every carved maze has.

use super::Unmapped;
use crate::Result;
use crate::grid::Direction;
use crate::maze::explorer::State;
use crate::maze::walk::Walk;

const MOST_LOOKAHEAD: usize = 32;

/// Takes every passage for open.
pub fn by_pillars(walk: &Walk) -> Result<State> {
    Ok(Unmapped::of(&walk.maze)?.follow(walk, |_, _| false))
}

/// Takes a passage for open if the next moves go on through it, since rooms are two cells apart.
pub fn by_pairs(walk: &Walk) -> Result<State> {
    let unmapped = Unmapped::of(&walk.maze)?;
    let grid = &unmapped.open.grid;
    let mut known_floor = grid.table(false);
    unmapped.listed().for_each(|cell| known_floor[cell.index()] = true);
    Ok(unmapped.follow(walk, |index, cell| {
        known_floor[cell.index()] = true;
        let (direction, later) = (walk.moves[index], &walk.moves[index + 1..]);
        unmapped.is_room(cell)
            && !known_floor[grid.step(cell, direction).index()]
            && !goes_through(direction, &later[..later.len().min(MOST_LOOKAHEAD)])
    }))
}

fn goes_through(direction: Direction, later: &[Direction]) -> bool {
    let mut runs = later.chunk_by(|earlier, later| earlier == later);
    match runs.next() {
        None => true,
        Some(run) if run[0] == direction => true,
        Some(run) if run[0] == direction.opposite() => false,
        // Sideways moves may be bumps inside the passage. Then an odd run completes the step.
        Some(_) => runs.next().is_some_and(|run| run[0] == direction && run.len() % 2 == 1),
    }
}
