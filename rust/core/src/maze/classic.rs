//! The four classic scenarios, and the search for a seed that meets their conditions.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::explorer::Start;
use super::failure::{Attempt, Failure, Setback, require};
use super::furnish::place_all;
use super::layout::Maze;
use super::pieces::{Piece, PotionKind};
use super::recipe::{Recipe, Scenario, Trial};
use super::routes::Routes;
use super::walk::{Explorer, Walk, check_length};
use crate::carve::rooms;
use crate::grid::{Cell, Direction};
use crate::interrupt::Interrupt;
use crate::search::cells_along;
use crate::{Error, Result};

const TOUR_HEALTH: u64 = 1000;
const MOST_FATAL_HEALTH: u64 = 200;

/// Refuses a recipe that would fail at every seed.
pub(super) fn check(recipe: &Recipe, longest_route: usize) -> Result<()> {
    let impossible = |reason: String| Err(Error::Generation(reason));
    if recipe.braid >= 1.0 {
        return impossible("braid 1 leaves no dead end, and a maze needs one; lower braid".into());
    }
    // Doors aim at distinct places within half of the main route.
    if recipe.doors > longest_route / 2 + 2 {
        return impossible(Failure::NoDoorSite.advice().into());
    }
    if recipe.scenario == Scenario::MechanismTour {
        let most_healing = 2 * recipe.potions as u64;
        let damage = trap_damage(recipe);
        if damage >= TOUR_HEALTH + most_healing {
            return impossible(format!(
                "a tour sets off every trap, and their damage of {damage} is more than its \
                 health of {TOUR_HEALTH} can bear; use fewer traps or less damage"
            ));
        }
    }
    Ok(())
}

pub(super) fn generate(recipe: &Recipe, seed: u64, interrupt: &Interrupt) -> Result<Trial> {
    let mut failures = BTreeMap::<Failure, u64>::new();
    for effective_seed in seed..seed + recipe.max_attempts {
        match attempt(recipe, effective_seed, interrupt) {
            Ok(walk) => return Ok(Trial { walk, effective_seed }),
            Err(Setback::Failed(failure)) => *failures.entry(failure).or_default() += 1,
            Err(Setback::Fatal(error)) => return Err(error),
        }
    }
    let commonest = failures.into_iter().max_by_key(|&(_, count)| count);
    let (advice, count) = commonest.map_or(("", 0), |(failure, count)| (failure.advice(), count));
    Err(Error::Generation(format!(
        "no maze found from seed {seed} with max_attempts {}: in {count} of them {advice}",
        recipe.max_attempts
    )))
}

fn attempt(recipe: &Recipe, seed: u64, interrupt: &Interrupt) -> Attempt<Walk> {
    let (grid, routes) = Routes::carve(recipe.rows, recipe.cols, recipe.braid, seed)?;
    interrupt.check(grid.area())?;
    require(rooms(&grid).any(|room| grid.degree(room) == 1), Failure::NoDeadEnd)?;
    require(rooms(&grid).any(|room| grid.degree(room) >= 3), Failure::NoJunction)?;

    let [entry, goal] = routes.ends(&grid);
    let mut maze = Maze::empty(grid, entry, goal, recipe.move_time);
    interrupt.check(maze.grid.area())?;
    let main_moves = routes.between(&maze.grid, maze.entry, maze.goal);
    require(main_moves.len() >= recipe.min_distance, Failure::TooShort)?;
    let main_route = cells_along(&maze.grid, maze.entry, &main_moves);
    place_all(&mut maze, &main_route, routes.has_loops(), recipe, seed, interrupt)?;

    let planner = Planner { maze: Arc::new(maze), routes, interrupt };
    match recipe.scenario {
        Scenario::TreasureAndLeave => planner.treasure_and_leave(),
        Scenario::DeathAndStop => planner.death_and_stop(),
        Scenario::MechanismTour => planner.mechanism_tour(),
        Scenario::Success | Scenario::Wander => planner.success(recipe, main_moves),
    }
}

fn trap_damage(recipe: &Recipe) -> u64 {
    recipe.trap_damages.iter().cycle().take(recipe.traps).copied().map(u64::from).sum()
}

struct Planner<'a> {
    maze: Arc<Maze>,
    routes: Routes,
    interrupt: &'a Interrupt<'a>,
}

impl Planner<'_> {
    fn success(&self, recipe: &Recipe, moves: Vec<Direction>) -> Attempt<Walk> {
        let poison = match recipe.poison_damage.zip(recipe.poison_duration) {
            Some((damage, duration)) if recipe.potion_kinds.contains(&PotionKind::Poison) => {
                u64::from(damage) * u64::from(duration)
            }
            _ => 0,
        };
        let health = (1 + trap_damage(recipe) + poison).max(5);
        let start = Start { health, max_health: health, keys: [0; 4], treasures: 0 };
        let walk = self.run(start, moves)?;
        require(walk.end.alive && walk.end.cell == self.maze.goal, Failure::GoalMissed)?;
        Ok(walk)
    }

    fn treasure_and_leave(&self) -> Attempt<Walk> {
        let maze = &self.maze;
        let heals = |piece| matches!(piece, Piece::Healing { .. } | Piece::Medicine { .. });
        let (_, healer) = maze.first(heals).ok_or(Failure::NoLeaving)?;
        let (_, chest) =
            maze.first(|piece| matches!(piece, Piece::Chest { .. })).ok_or(Failure::NoLeaving)?;
        let mut moves = self.through([healer, chest, maze.goal])?;
        moves.extend(self.route(maze.goal, chest)?.into_iter().take(9));

        let start = self.with_spare_keys(50, 100);
        let stand = self.run(start, moves.clone())?.end.cell;
        let is_wall = |&way: &Direction| !maze.grid.is_floor(maze.grid.step(stand, way));
        moves.extend(Direction::ALL.into_iter().find(is_wall).into_iter().flat_map(|way| [way; 2]));
        let walk = self.run(start, moves)?;
        let end = &walk.end;
        let left_goal = end.reached_goal && end.cell != maze.goal;
        let used_things = end.opened_chests > 0 && end.used_potions + end.used_medicines > 0;
        require(left_goal && used_things && end.blocked_moves >= 2, Failure::NoLeaving)?;
        Ok(walk)
    }

    fn death_and_stop(&self) -> Attempt<Walk> {
        let maze = &self.maze;
        let (trap, cell) = maze
            .first(|piece| matches!(piece, Piece::Trap { .. }))
            .ok_or(Failure::NoFatalHealth)?;
        let mut moves = self.through([cell])?;
        moves.extend(self.route(cell, maze.goal)?.into_iter().take(13));
        let health = self.fatal_health(trap, &moves).ok_or(Failure::NoFatalHealth)?;
        let walk = self.run(self.with_spare_keys(health, health), moves)?;
        require(walk.end.blocked_after_death >= 5, Failure::EarlyEnd)?;
        Ok(walk)
    }

    /// The least health with which the move that sets off `trap` is the fatal one.
    ///
    /// The shortfall from the maximum does not depend on the maximum, so one run tells.
    fn fatal_health(&self, trap: usize, moves: &[Direction]) -> Option<u64> {
        let ample = MOST_FATAL_HEALTH;
        let mut explorer = Explorer::new(&self.maze, &self.with_spare_keys(ample, ample));
        let mut worst = 0;
        for &direction in moves {
            let step = explorer.go(&self.maze, direction);
            let shortfall = ample - explorer.state.health;
            if step.used == Some(trap) {
                return (shortfall > worst).then_some(worst + 1);
            }
            worst = worst.max(shortfall);
        }
        None
    }

    fn mechanism_tour(&self) -> Attempt<Walk> {
        let pieces = self.maze.pieces();
        let objects = pieces.iter().filter(|(_, piece)| !matches!(piece, Piece::Door(_)));
        let moves = self.through(objects.map(|&(cell, _)| cell).chain([self.maze.goal]))?;
        let walk = self.run(self.with_spare_keys(TOUR_HEALTH, TOUR_HEALTH), moves)?;
        let end = &walk.end;
        let used = end.opened_doors
            + end.opened_chests
            + end.triggered_traps
            + end.used_medicines
            + end.used_potions;
        let usable = pieces.iter().filter(|(_, piece)| !matches!(piece, Piece::Key(_))).count();
        require(end.alive && end.reached_goal && used as usize == usable, Failure::TourIncomplete)?;
        Ok(walk)
    }

    fn with_spare_keys(&self, health: u64, max_health: u64) -> Start {
        let mut keys = [0; 4];
        for lock in self.maze.pieces().iter().filter_map(|(_, piece)| piece.lock()) {
            keys[lock as usize] += 1;
        }
        Start { health, max_health, keys, treasures: 0 }
    }

    /// The routes from the entry through each stop in turn.
    fn through(&self, stops: impl IntoIterator<Item = Cell>) -> Result<Vec<Direction>> {
        let mut moves = Vec::new();
        let mut cell = self.maze.entry;
        for stop in stops {
            moves.extend(self.route(cell, stop)?);
            check_length(moves.len())?;
            cell = stop;
        }
        Ok(moves)
    }

    fn route(&self, from: Cell, to: Cell) -> Result<Vec<Direction>> {
        self.interrupt.check(self.maze.grid.area())?;
        Ok(self.routes.between(&self.maze.grid, from, to))
    }

    fn run(&self, start: Start, moves: Vec<Direction>) -> Result<Walk> {
        self.interrupt.check(moves.len())?;
        Walk::run(Arc::clone(&self.maze), start, moves)
    }
}
