//! Puts pieces on a planned walk or near it, and draws their strengths.

use super::path::Path;
use crate::grid::Cell;
use crate::maze::layout::Maze;
use crate::maze::pieces::{Material, Piece, PotionKind};
use crate::maze::recipe::{Recipe, wrapping};
use crate::random::Random;

/// Shuffled cells to take from. Some may have been taken through another list.
pub(super) struct Sites {
    pub on_walk: Vec<Cell>,
    pub near: Vec<Cell>,
    turnings: Vec<Cell>,
}

impl Sites {
    pub fn new(maze: &Maze, path: &Path, pieces: usize, random: &mut Random) -> Self {
        let mut on_walk: Vec<Cell> = path.discoveries.iter().map(|&(cell, _)| cell).collect();
        let mut near = near_sites(maze, path, pieces);
        let mut turnings = path.turnings(&maze.grid);
        for cells in [&mut on_walk, &mut near, &mut turnings] {
            random.shuffle(cells);
        }
        Self { on_walk, near, turnings }
    }

    /// A free cell, of the kind asked for while those last.
    fn take(&mut self, maze: &Maze, on_walk: bool) -> Option<Cell> {
        let (first, second) = match on_walk {
            true => (&mut self.on_walk, &mut self.near),
            false => (&mut self.near, &mut self.on_walk),
        };
        pop_free(first, maze).or_else(|| pop_free(second, maze))
    }

    /// A free cell off the walk, by preference one whose door the explorer can try.
    pub fn take_for_shut_door(&mut self, maze: &Maze) -> Option<Cell> {
        pop_free(&mut self.turnings, maze).or_else(|| pop_free(&mut self.near, maze))
    }
}

pub(super) fn near_sites(maze: &Maze, path: &Path, pieces: usize) -> Vec<Cell> {
    path.cells_near(&maze.grid, maze.entry, pieces * 3 / 2 + 1)
}

fn pop_free(cells: &mut Vec<Cell>, maze: &Maze) -> Option<Cell> {
    std::iter::from_fn(|| cells.pop()).find(|&cell| maze.is_free(cell))
}

/// Places every piece, doors first. `late_cell` gets the first trap. None if cells run out.
pub(super) fn place_all(
    maze: &mut Maze,
    sites: &mut Sites,
    late_cell: Option<Cell>,
    recipe: &Recipe,
    random: &mut Random,
) -> Option<()> {
    let material = |random: &mut Random| any(recipe.materials(), random);

    let chance = on_walk_chance(random);
    for _ in 0..recipe.doors {
        let shut = if random.chance(chance) { None } else { sites.take_for_shut_door(maze) };
        maze.put(shut.or_else(|| sites.take(maze, true))?, Piece::Door(material(random)));
    }

    let offset = random.next_u32();
    let keys = (0..recipe.key_count()).map(|_| Piece::Key(material(random))).collect();
    let chest = |index| Piece::Chest {
        lock: material(random),
        treasure: wrapping(&recipe.treasure_types, u64::from(offset) + index as u64),
        count: random.between(1, 9) as u32,
    };
    let chests = (0..recipe.chests).map(chest).collect();
    let traps = (0..recipe.traps).map(|index| recipe.trap(index)).collect();
    let potions = (0..recipe.potions).map(|index| potion(recipe, index, random)).collect();

    let mut plans: Vec<Plan> = Vec::with_capacity(recipe.piece_count());
    for pieces in [keys, chests, traps, potions] as [Vec<Piece>; 4] {
        let chance = on_walk_chance(random);
        plans.extend(pieces.into_iter().map(|piece| {
            // As many antidotes as poisons on the walk would leave most explorers unpoisoned.
            let chance = if piece == Piece::Antidote { chance / 2.0 } else { chance };
            Plan { piece, on_walk: random.chance(chance), cell: None }
        }));
    }
    if let Some(cell) = late_cell.filter(|&cell| maze.is_free(cell))
        && let Some(trap) = plans.iter_mut().find(|plan| matches!(plan.piece, Piece::Trap { .. }))
    {
        sites.on_walk.retain(|&other| other != cell);
        trap.cell = Some(cell);
    }
    // A short walk has few cells, so the pieces choose in random order and no kind is left out.
    let mut turns: Vec<&mut Plan> = plans.iter_mut().filter(|plan| plan.cell.is_none()).collect();
    random.shuffle(&mut turns);
    for plan in turns {
        plan.cell = sites.take(maze, plan.on_walk);
    }
    for plan in plans {
        maze.put(plan.cell?, plan.piece);
    }
    Some(())
}

struct Plan {
    piece: Piece,
    on_walk: bool,
    cell: Option<Cell>,
}

fn on_walk_chance(random: &mut Random) -> f64 {
    0.3 + 0.7 * random.draw()
}

fn any<T: Copy>(list: &[T], random: &mut Random) -> T {
    list[random.below(list.len())]
}

fn potion(recipe: &Recipe, index: usize, random: &mut Random) -> Piece {
    // An effect lasts about as long as it takes to meet the next, so that effects overlap.
    let spacing = recipe.moves * recipe.potion_kinds.len().min(5) / (recipe.potions + 5);
    let duration = random.between(spacing / 5 + 2, spacing * 2 + 2) as u32;
    let strength = match wrapping(&recipe.potion_kinds, index as u64) {
        PotionKind::Healing => random.between(1, 9),
        _ => random.between(1, 2),
    };
    recipe.potion(index, strength as u32, duration)
}

/// The keys to set out with: none of some materials, so that locks stay shut, and many of others.
pub(super) fn starting_keys(recipe: &Recipe, random: &mut Random) -> [u64; 4] {
    let mut keys = [0; 4];
    let most = 2 + (recipe.doors + recipe.chests) / recipe.materials().len().min(3);
    for &material in recipe.materials() {
        keys[material as usize] =
            if random.chance(0.25) { 0 } else { random.between(0, most) as u64 };
    }
    keys
}

/// A material that is `wanted`, if there is one.
pub(super) fn any_material(
    recipe: &Recipe,
    wanted: impl Fn(Material) -> bool,
    random: &mut Random,
) -> Option<Material> {
    let choices = recipe.materials().iter().copied().filter(|&material| wanted(material));
    choices.clone().nth(random.below(choices.count()))
}
