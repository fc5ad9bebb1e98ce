//! The `wander` scenario, whose answer depends on the whole walk.
//!
//! The walk is planned first, on bare walls. Pieces are then put on it or near it, doors are
//! fitted so that it stays possible, and last the health is chosen so that any death comes late.

pub mod guess;
mod path;
mod placing;

use std::sync::Arc;

use self::path::Path;
use self::placing::{Sites, any_material, place_all, starting_keys};
use super::explorer::Start;
use super::failure::Failure;
use super::layout::{Maze, Tile};
use super::pieces::{Material, Piece};
use super::recipe::Recipe;
use super::routes::Routes;
use super::walk::{Explorer, Walk};
use crate::grid::{Cell, Direction, Grid};
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::search::Search;
use crate::{Error, Result};

/// More than any walk can take away: it stands in until the real health is chosen.
const AMPLE_HEALTH: u64 = 1 << 60;
/// Some of these trials meet no harm late enough, which leaves about a third.
const DOOM_CHANCE: f64 = 0.41;
const TRY_SHUT_DOOR: f64 = 0.8;
/// Only `min_distance` can call for another draw. The walls stay the seed's own.
const MOST_DRAWS: u64 = 20;

pub(super) fn generate(recipe: &Recipe, seed: u64, interrupt: &Interrupt) -> Result<Walk> {
    let grid = recipe.carve(seed)?;
    let mut failure = Failure::NoFreeCell;
    for draw in 0..MOST_DRAWS.min(recipe.max_attempts) {
        interrupt.check(grid.area() + recipe.moves)?;
        match attempt(recipe, grid.clone(), draw, &mut Random::scrambled(seed, draw)) {
            Ok((maze, start, moves)) => return Walk::run(Arc::new(maze), start, moves),
            Err(cause) => failure = cause,
        }
    }
    Err(Error::Generation(format!("no trial found for seed {seed}: {}", failure.advice())))
}

fn attempt(
    recipe: &Recipe,
    grid: Grid,
    draw: u64,
    random: &mut Random,
) -> std::result::Result<(Maze, Start, Vec<Direction>), Failure> {
    let floor = grid.floor_cells();
    let entry = match recipe.min_distance > 0 && draw > 0 {
        // The end of the longest route is the entry most likely to have a goal far enough.
        true => Routes::searched().ends(&grid)[0],
        false => floor[random.below(floor.len())],
    };
    let path = Path::plan(&grid, entry, floor.len(), recipe.moves, random);
    let mut maze = Maze::empty(grid, entry, entry, recipe.move_time);
    let mut sites = Sites::new(&maze, &path, recipe.piece_count(), random);
    maze.goal = choose_goal(&maze, &sites, &floor, recipe, random).ok_or(Failure::TooShort)?;

    let doomed = random.chance(DOOM_CHANCE);
    let first_late_move = first_late_move(recipe.moves);
    let late = path.discoveries.partition_point(|&(_, moment)| moment < first_late_move);
    let late_cell =
        random.choose(&path.discoveries[late..]).filter(|_| doomed).map(|found| found.0);
    place_all(&mut maze, &mut sites, late_cell, recipe, random).ok_or(Failure::NoFreeCell)?;

    let wound = random.between(0, 4) as u64;
    let keys = starting_keys(recipe, random);
    let mut ample =
        Start { health: AMPLE_HEALTH - wound, max_health: AMPLE_HEALTH, keys, treasures: 0 };
    while fit_doors(&mut maze, &mut sites, &path, &ample, recipe, random).is_none() {
        // The maze is too full to move a door. With a key for every lock, none needs moving.
        ample.keys[recipe.materials()[0] as usize] += (recipe.doors + recipe.chests) as u64;
    }
    let (moves, shortfalls) = rehearse(&maze, &path, &ample, first_late_move, random);
    let max_health = choose_health(shortfalls, doomed, random);
    Ok((maze, Start { health: max_health - wound, max_health, ..ample }, moves))
}

/// Nobody dies before this move.
fn first_late_move(moves: usize) -> usize {
    (moves * 4).div_ceil(5)
}

fn choose_goal(
    maze: &Maze,
    sites: &Sites,
    floor: &[Cell],
    recipe: &Recipe,
    random: &mut Random,
) -> Option<Cell> {
    let distances =
        (recipe.min_distance > 0).then(|| Search::all(&maze.grid, maze.entry).into_distances());
    let far_enough = |cell: &&Cell| {
        distances.as_ref().is_none_or(|all| all[cell.index()] as usize >= recipe.min_distance)
    };
    let preferred = if random.chance(0.5) { &sites.on_walk } else { &sites.near };
    preferred.iter().chain(&sites.near).chain(&sites.on_walk).chain(floor).find(far_enough).copied()
}

/// Gives each door on the walk a lock that the explorer can open, or else moves it off the walk.
/// A door beside the walk gets a lock that the explorer cannot open, so that it can block.
fn fit_doors(
    maze: &mut Maze,
    sites: &mut Sites,
    path: &Path,
    start: &Start,
    recipe: &Recipe,
    random: &mut Random,
) -> Option<()> {
    let (mut explorer, mut by_door) = (Explorer::new(maze, start), cells_by_doors(maze));
    for &direction in &path.moves {
        if by_door[explorer.state.cell.index()]
            && let Some(index) = shut_door(maze, &explorer, direction)
        {
            let (cell, door) = maze.pieces()[index];
            match any_material(recipe, |key| explorer.state.holds(key), random) {
                Some(key) => maze.replace(index, cell, Piece::Door(key)),
                None => {
                    let site = sites.take_for_shut_door(maze)?;
                    maze.replace(index, site, door);
                    mark_neighbours(&mut by_door, &maze.grid, site);
                }
            }
        }
        explorer.go(maze, direction);
        if !by_door[explorer.state.cell.index()] {
            continue;
        }
        for way in Direction::ALL {
            let cell = maze.grid.step(explorer.state.cell, way);
            if let Some((index, _)) = door_at(maze, cell).filter(|_| !path.has(cell))
                && let Some(key) = any_material(recipe, |key| !explorer.state.holds(key), random)
            {
                maze.replace(index, cell, Piece::Door(key));
            }
        }
    }
    Some(())
}

/// The door that would block a move this way, as its place among the pieces.
#[inline(always)]
fn shut_door(maze: &Maze, explorer: &Explorer, direction: Direction) -> Option<usize> {
    let (index, lock) = door_at(maze, maze.grid.step(explorer.state.cell, direction))?;
    (!explorer.state.holds(lock) && !explorer.has_used(index)).then_some(index)
}

#[inline(always)]
fn door_at(maze: &Maze, cell: Cell) -> Option<(usize, Material)> {
    let Tile::Piece(index) = maze.tile(cell) else { return None };
    let Piece::Door(lock) = maze.pieces()[index].1 else { return None };
    Some((index, lock))
}

/// A table of the cells next to a door, which spares most moves a look in four directions.
fn cells_by_doors(maze: &Maze) -> Vec<bool> {
    let mut table = maze.grid.table(false);
    let doors = maze.pieces().iter().filter(|(_, piece)| matches!(piece, Piece::Door(_)));
    doors.for_each(|&(cell, _)| mark_neighbours(&mut table, &maze.grid, cell));
    table
}

fn mark_neighbours(table: &mut [bool], grid: &Grid, cell: Cell) {
    Direction::ALL.into_iter().for_each(|way| table[grid.step(cell, way).index()] = true);
}

/// Follows the plan and tries shut doors on the way, in as many moves as were planned.
///
/// Also gives the greatest shortfall from full health before `first_late_move`, and in all.
fn rehearse(
    maze: &Maze,
    path: &Path,
    start: &Start,
    first_late_move: usize,
    random: &mut Random,
) -> (Vec<Direction>, [u64; 2]) {
    let (mut explorer, by_door) = (Explorer::new(maze, start), cells_by_doors(maze));
    let mut moves = Vec::with_capacity(path.moves.len());
    let mut shortfalls = [start.max_health - start.health; 2];
    let mut planned = path.moves.iter().copied();
    let mut arrived = true;
    while moves.len() < path.moves.len() {
        let is_shut = |&way: &Direction| shut_door(maze, &explorer, way).is_some();
        let looks = arrived & by_door[explorer.state.cell.index()];
        let shut = if looks { Direction::ALL.into_iter().find(is_shut) } else { None };
        let tried = shut.filter(|_| random.chance(TRY_SHUT_DOOR));
        let Some(direction) = tried.or_else(|| planned.next()) else { break };
        arrived = explorer.go(maze, direction).blocked.is_none();
        shortfalls[1] = shortfalls[1].max(start.max_health - explorer.state.health);
        if moves.len() < first_late_move {
            shortfalls[0] = shortfalls[1];
        }
        moves.push(direction);
    }
    (moves, shortfalls)
}

/// A maximum health that runs out late if `doomed` and that can be, and else just suffices.
fn choose_health([early, worst]: [u64; 2], doomed: bool, random: &mut Random) -> u64 {
    let mut up_to = |most: u64| 1 + random.below(most.min(1 << 30) as usize) as u64;
    // A wide margin would tell survivors by their health alone.
    if doomed && worst > early {
        early + up_to(worst - early)
    } else {
        worst + up_to(8 + worst / 8)
    }
}
