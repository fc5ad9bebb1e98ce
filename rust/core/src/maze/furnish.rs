//! Places the entry, the goal, doors and objects as the classic scenarios have them.

use super::failure::{Attempt, Failure, Setback, require};
use super::layout::Maze;
use super::pieces::Piece;
use super::recipe::{Recipe, wrapping};
use super::routes::{Routes, unavoidable};
use crate::grid::{Cell, Grid};
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::search::{self, cells_along};
use crate::{Error, Result};

const CONTENTS_SEED_OFFSET: u64 = 80_000;

/// Carved walls with an entry and a goal, and nothing else.
pub fn bare_maze(rows: usize, cols: usize, braid: f64, seed: u64) -> Result<Maze> {
    let (grid, routes) = Routes::carve(rows, cols, braid, seed)?;
    let [entry, goal] = routes.ends(&grid);
    Ok(Maze::empty(grid, entry, goal, [1; 3]))
}

/// The walls, entry and goal of any maze, with the recipe's doors and objects.
pub fn furnish(bare: &Maze, recipe: &Recipe, seed: u64, interrupt: &Interrupt) -> Result<Maze> {
    recipe.check_pieces(bare.grid.area())?;
    let moves = search::route(&bare.grid, bare.entry, bare.goal)
        .ok_or_else(|| Error::Generation("no route leads from the entry to the goal".into()))?;
    let route = cells_along(&bare.grid, bare.entry, &moves);
    let mut maze = Maze::empty(bare.grid.clone(), bare.entry, bare.goal, recipe.move_time);
    match place_all(&mut maze, &route, true, recipe, seed, interrupt) {
        Ok(()) => Ok(maze),
        Err(Setback::Failed(failure)) => Err(Error::Generation(failure.advice().into())),
        Err(Setback::Fatal(error)) => Err(error),
    }
}

pub(super) fn place_all(
    maze: &mut Maze,
    route: &[Cell],
    has_loops: bool,
    recipe: &Recipe,
    seed: u64,
    interrupt: &Interrupt,
) -> Attempt<()> {
    let seed = seed + CONTENTS_SEED_OFFSET;
    let material = |index: usize| wrapping(recipe.materials(), seed + index as u64);

    let door_places = door_places(&maze.grid, route, has_loops, recipe.doors, interrupt)?;
    for (index, &place) in door_places.iter().enumerate() {
        maze.put(route[place], Piece::Door(material(index)));
    }
    for (index, &door_place) in door_places.iter().enumerate() {
        let aim = ((door_place as f64 * 0.55) as usize).max(1);
        let place = nearest(aim, route.len(), |place| maze.is_free(route[place]))
            .ok_or(Failure::NoFreeCell)?;
        interrupt.check(place.abs_diff(aim))?;
        require(place < door_place, Failure::KeyBehindDoor)?;
        maze.put(route[place], Piece::Key(material(index)));
    }

    let floor = maze.grid.floor_cells();
    let mut dead_ends = maze.grid.dead_ends();
    dead_ends.retain(|&cell| maze.is_free(cell));
    let inner_route = route.get(2..route.len().saturating_sub(2)).unwrap_or_default().to_vec();
    let chests = (0..recipe.chests).map(|index| Piece::Chest {
        lock: material(index + 1),
        treasure: wrapping(&recipe.treasure_types, seed + index as u64),
        count: 1 + index as u32 % 3,
    });
    let traps = (0..recipe.traps).map(|index| recipe.trap(index));
    let potions = (0..recipe.potions).map(|index| recipe.potion(index, 1 + index as u32 % 2, 1));

    let mut scatter = Scatter { maze, floor: &floor, random: Random::new(seed), interrupt };
    scatter.place(chests, dead_ends)?;
    scatter.place(traps, inner_route)?;
    scatter.place(potions, floor.clone())
}

/// The doors' places on the main route, in order.
fn door_places(
    grid: &Grid,
    route: &[Cell],
    has_loops: bool,
    count: usize,
    interrupt: &Interrupt,
) -> Attempt<Vec<usize>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let length = route.len() - 1;
    let mut is_site = if has_loops { unavoidable(grid, route) } else { vec![true; route.len()] };
    for (place, site) in is_site.iter_mut().enumerate() {
        *site &= place >= 3 && place + 3 <= length && grid.degree(route[place]) == 2;
    }
    require(is_site.iter().filter(|&&site| site).count() >= count, Failure::NoDoorSite)?;

    let aim = |index: usize| {
        let share = match count {
            1 => (0.28 + 0.78) / 2.0,
            _ => 0.28 + ((0.78 - 0.28) * index as f64) / (count - 1) as f64,
        };
        ((length as f64 * share) as usize).clamp(2, length - 2)
    };
    require((1..count).all(|index| aim(index - 1) != aim(index)), Failure::NoDoorSite)?;
    let mut places = Vec::with_capacity(count);
    for aim in (0..count).map(aim) {
        let place = nearest(aim, route.len(), |place| is_site[place]).ok_or(Failure::NoDoorSite)?;
        interrupt.check(place.abs_diff(aim))?;
        is_site[place] = false;
        places.push(place);
    }
    places.sort_unstable();
    Ok(places)
}

/// The place below `end` that is nearest to `aim` and `allowed`, the lower on a tie.
fn nearest(aim: usize, end: usize, allowed: impl Fn(usize) -> bool) -> Option<usize> {
    (0..end)
        .flat_map(|gap| [aim.wrapping_sub(gap), aim + gap])
        .find(|&place| place < end && allowed(place))
}

struct Scatter<'a> {
    maze: &'a mut Maze,
    floor: &'a [Cell],
    random: Random,
    interrupt: &'a Interrupt<'a>,
}

impl Scatter<'_> {
    /// Puts each piece on the next free cell of a shuffled list, and after that anywhere.
    fn place(&mut self, pieces: impl Iterator<Item = Piece>, preferred: Vec<Cell>) -> Attempt<()> {
        let mut preferred = self.shuffled(preferred)?;
        for piece in pieces {
            let mut cell = preferred.find(|&cell| self.maze.is_free(cell));
            if cell.is_none() {
                cell = self.shuffled(self.floor.to_vec())?.find(|&cell| self.maze.is_free(cell));
            }
            self.maze.put(cell.ok_or(Failure::NoFreeCell)?, piece);
        }
        Ok(())
    }

    fn shuffled(&mut self, mut cells: Vec<Cell>) -> Result<std::vec::IntoIter<Cell>> {
        self.interrupt.check(cells.len())?;
        self.random.shuffle(&mut cells);
        Ok(cells.into_iter())
    }
}
