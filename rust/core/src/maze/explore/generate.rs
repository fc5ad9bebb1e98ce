//! Makes a maze. Nothing here depends on what the player will be shown.

use super::map::{MATERIALS, Map, POTION, TRAP, furnished};
use super::mindless::{Habit, Mindless};
use super::walls::{dig, inner_cells, is_solid};
use crate::grid::{Cell, Direction, Grid};
use crate::interrupt::Interrupt;
use crate::maze::pieces::{Material, Piece};
use crate::random::Random;
use crate::search::{Search, cells_along};
use crate::{Error, Result};

const STREAM: u64 = 0x65_7870_6C6F_7265;
const ATTEMPTS: usize = 2_000;
/// Mazes that a hand on the wall solves are passed over, at most this many times.
const REJECTIONS: usize = 30;
/// The moves that it must not win within, over those of the shortest solution.
const LEAST_DETOUR: f64 = 1.85;
const CELLS_PER_LOOP: usize = 30;
const TRAPS_PER_POTION: usize = 3;
/// The zone of the cells that lie behind no door.
const OPEN: usize = 0;
/// The zone of a wall, also after it is opened for a loop.
const NO_ZONE: usize = usize::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Design {
    pub rows: usize,
    pub cols: usize,
    pub doors: usize,
    pub traps: usize,
}

impl Design {
    pub fn generate(self, seed: u64, interrupt: &Interrupt) -> Result<Map> {
        if self.rows.min(self.cols) < 5 {
            return Err(Error::Invalid("a maze to explore has at least 5 rows and columns".into()));
        }
        let mut random = Random::scrambled(seed, STREAM);
        // With fewer doors, a hand on the wall solves nearly every maze.
        let mut rejections = if self.doors < 3 { 0 } else { REJECTIONS };
        let mut last = None;
        for _ in 0..ATTEMPTS {
            interrupt.check(self.rows * self.cols * (self.doors + 1))?;
            let grid = dig(self.rows, self.cols, &mut random)?;
            let Some(map) = self.furnish(grid, &mut random) else { continue };
            if rejections == 0 || needs_memory(&map, &mut random) {
                return Ok(map);
            }
            rejections -= 1;
            last = Some(map);
        }
        last.ok_or_else(|| {
            let Self { rows, cols, doors, traps } = self;
            Error::Generation(format!(
                "no maze of {rows} rows and {cols} columns was found with room for {doors} doors \
                 and {traps} traps; use fewer, or enlarge the maze"
            ))
        })
    }

    fn furnish(self, grid: Grid, random: &mut Random) -> Option<Map> {
        // From a dead end, a hand on the wall takes one path whichever way it first faces.
        let mut dead_ends = grid.floor_cells();
        dead_ends.retain(|&cell| grid.degree(cell) == 1);
        let entry = *random.choose(&dead_ends)?;
        let mut chain = Chain::new(grid, entry);
        // From the goal backwards: each new zone holds the key to the door placed before it.
        let mut last_door = None;
        let mut goal = entry;
        for zone in (OPEN..=self.doors).rev() {
            let door = if zone == OPEN { None } else { Some(chain.lock_zone(zone, random)?) };
            let spot = chain.farthest_dead_end(zone, last_door.map_or(entry, |(cell, _)| cell))?;
            match last_door {
                Some((_, material)) => chain.pieces.push((spot, Piece::Key(material))),
                None => goal = spot,
            }
            last_door = door;
        }
        chain.open_loops(goal, random);

        let mut map = Map::new(furnished(chain.grid, entry, goal, &chain.pieces)).ok()?;
        let maze = &mut map.maze;
        let mut on_route = maze.grid.table(false);
        for cell in cells_along(&maze.grid, entry, &map.route) {
            on_route[cell.index()] = true;
        }
        let mut floor = maze.grid.floor_cells();
        // With no trap on it, the route stays the shortest, and nobody has to take damage.
        for (piece, count) in [(TRAP, self.traps), (POTION, self.traps.div_ceil(TRAPS_PER_POTION))]
        {
            random.shuffle(&mut floor);
            let mut cells = floor.iter().filter(|cell| piece != TRAP || !on_route[cell.index()]);
            for _ in 0..count {
                let cell = *cells.find(|&&cell| maze.is_free(cell))?;
                maze.put(cell, piece);
            }
        }
        Some(map)
    }
}

/// Whether a hand on the wall takes far too long, even with the help of a view.
fn needs_memory(map: &Map, random: &mut Random) -> bool {
    let moves = (map.route.len() as f64 * LEAST_DETOUR) as u32;
    let wins = |habit| Mindless { habit, view: Some(2) }.play(map, moves, random).1;
    ![Habit::LeftHand, Habit::RightHand].into_iter().any(wins)
}

/// A tree of corridors that is being divided by doors into zones.
struct Chain {
    grid: Grid,
    entry: Cell,
    /// The open zone without the entry, each cell after its parent.
    open: Vec<Node>,
    zones: Vec<usize>,
    /// The doors that lie behind no other. Their materials differ, so no key fits two of them.
    exposed: Vec<(Node, Material)>,
    pieces: Vec<(Cell, Piece)>,
}

#[derive(Clone, Copy)]
struct Node {
    cell: Cell,
    parent: Cell,
    degree: usize,
}

/// What of the open zone lies in a cell's branch of the tree.
#[derive(Clone, Copy, Default)]
struct Branch {
    cells: u32,
    dead_ends: u32,
    doors: u32,
}

impl Chain {
    fn new(grid: Grid, entry: Cell) -> Self {
        let search = Search::all(&grid, entry);
        let node = |&cell: &Cell| {
            let parent = grid.step(cell, search.entered_by(cell)?.opposite());
            Some(Node { cell, parent, degree: grid.degree(cell) })
        };
        let mut open = Vec::with_capacity(search.order().len());
        open.extend(search.order().iter().filter_map(node));
        let zones = grid.table_of(NO_ZONE, OPEN);
        Self { grid, entry, open, zones, exposed: Vec::new(), pieces: Vec::new() }
    }

    fn is_dead_end(&self, cell: Cell) -> bool {
        cell != self.entry && self.grid.degree(cell) == 1
    }

    fn branches(&self) -> Vec<Branch> {
        let mut branches = self.grid.table(Branch::default());
        self.exposed.iter().for_each(|(door, _)| branches[door.parent.index()].doors += 1);
        branches[self.entry.index()].cells = 1;
        for node in self.open.iter().rev() {
            let branch = &mut branches[node.cell.index()];
            branch.cells += 1;
            branch.dead_ends += u32::from(node.degree == 1);
            let Branch { cells, dead_ends, doors } = *branch;
            let above = &mut branches[node.parent.index()];
            above.cells += cells;
            above.dead_ends += dead_ends;
            above.doors += doors;
        }
        branches
    }

    /// Closes off a small part of the open zone, leaving a dead end for each key to come.
    ///
    /// A large first zone is what costs a player without a map the most: it is crossed many times.
    fn lock_zone(&mut self, zone: usize, random: &mut Random) -> Option<(Cell, Material)> {
        let branches = self.branches();
        let all = branches[self.entry.index()];
        let share = all.cells as usize * random.between(5, 15) / (100 * (zone + 1));
        let fits = |node: &&Node| {
            let Branch { dead_ends, doors, .. } = branches[node.cell.index()];
            node.degree == 2
                && dead_ends > 0
                && (all.dead_ends - dead_ends) as usize >= zone
                && ((all.doors - doors) as usize) < MATERIALS.len()
        };
        let misfit = |node: &&Node| (branches[node.cell.index()].cells as usize).abs_diff(share);
        let door = *self.open.iter().filter(fits).min_by_key(misfit)?;
        let zones = &mut self.zones;
        self.open.retain(|node| {
            let is_locked = node.cell == door.cell || zones[node.parent.index()] == zone;
            if is_locked {
                zones[node.cell.index()] = zone;
            }
            !is_locked
        });
        self.exposed.retain(|(door, _)| zones[door.parent.index()] == OPEN);
        let material = self.pick_material(random)?;
        self.exposed.push((door, material));
        self.pieces.push((door.cell, Piece::Door(material)));
        Some((door.cell, material))
    }

    /// One of the least used materials among those that no exposed door has.
    fn pick_material(&self, random: &mut Random) -> Option<Material> {
        let mut materials = MATERIALS;
        random.shuffle(&mut materials);
        let uses = |&material: &Material| {
            self.pieces.iter().filter(|&&(_, piece)| piece == Piece::Door(material)).count()
        };
        let is_free = |material: &Material| self.exposed.iter().all(|(_, taken)| taken != material);
        materials.into_iter().filter(is_free).min_by_key(uses)
    }

    fn farthest_dead_end(&self, zone: usize, from: Cell) -> Option<Cell> {
        let search = Search::all(&self.grid, from);
        let fits = |&cell: &Cell| self.zones[cell.index()] == zone && self.is_dead_end(cell);
        search.order().iter().rev().copied().find(fits)
    }

    /// Joins corridors of one zone, so that every door stays the only way through.
    fn open_loops(&mut self, goal: Cell, random: &mut Random) {
        let mut walls: Vec<Cell> =
            inner_cells(&self.grid).filter(|&cell| self.grid.degree(cell) == 2).collect();
        random.shuffle(&mut walls);
        let mut loops = self.grid.area() / CELLS_PER_LOOP;
        for wall in walls {
            let joins = |way: Direction| {
                let ends = [way, way.opposite()].map(|way| self.grid.step(wall, way));
                let is_plain = |&end: &Cell| {
                    self.zones[end.index()] != NO_ZONE
                        && ![self.entry, goal].contains(&end)
                        && self.pieces.iter().all(|&(cell, _)| cell != end)
                };
                is_solid(&self.grid, wall, way)
                    && self.zones[ends[0].index()] == self.zones[ends[1].index()]
                    && ends.iter().all(is_plain)
            };
            if loops == 0 {
                break;
            }
            if joins(Direction::Up) || joins(Direction::Left) {
                self.grid.set_floor(wall, true);
                loops -= 1;
            }
        }
    }
}
