//! Measures a maze, and checks it against what a classic trial requires.

use std::collections::HashMap;

use super::layout::Maze;
use super::pieces::Piece;
use super::routes::unavoidable;
use crate::grid::Cell;
use crate::search::{Search, cells_along};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Metrics {
    pub floor_cells: usize,
    /// The floor cells that the entry can reach.
    pub connected_floor_cells: usize,
    pub floor_adjacency_edges: usize,
    pub dead_ends: usize,
    pub junctions: usize,
    pub entry_goal_distance: Option<usize>,
    pub gating_doors: usize,
}

pub fn measure(maze: &Maze) -> Metrics {
    survey(maze).0
}

/// The metrics, and the place of each cell of the main route.
fn survey(maze: &Maze) -> (Metrics, HashMap<Cell, usize>) {
    let grid = &maze.grid;
    let floor = grid.floor_cells();
    let mut by_degree = [0; 5];
    floor.iter().for_each(|&cell| by_degree[grid.degree(cell)] += 1);
    let search = Search::all(grid, maze.entry);
    let moves = search.route(grid, maze.goal);
    let route = moves.as_ref().map_or(Vec::new(), |moves| cells_along(grid, maze.entry, moves));
    let is_taken = |&(cell, _): &(Cell, usize)| !maze.is_free(cell);
    let places: HashMap<Cell, usize> = route.iter().copied().zip(0..).filter(is_taken).collect();
    let is_gate = unavoidable(grid, &route);
    let gates = doors(maze).filter(|door| places.get(door).is_some_and(|&place| is_gate[place]));
    let metrics = Metrics {
        floor_cells: floor.len(),
        connected_floor_cells: search.order().len(),
        floor_adjacency_edges: by_degree.iter().zip(0..).map(|(n, sides)| n * sides).sum::<usize>()
            / 2,
        dead_ends: by_degree[1],
        junctions: by_degree[3] + by_degree[4],
        entry_goal_distance: moves.map(|moves| moves.len()),
        gating_doors: gates.count(),
    };
    (metrics, places)
}

fn doors(maze: &Maze) -> impl Iterator<Item = Cell> {
    let pieces = maze.pieces().iter();
    pieces.filter(|(_, piece)| matches!(piece, Piece::Door(_))).map(|&(cell, _)| cell)
}

/// Each condition of a classic maze that this one breaks, in words.
pub fn problems(maze: &Maze) -> Vec<String> {
    let (metrics, places) = survey(maze);
    let conditions = [
        (metrics.connected_floor_cells == metrics.floor_cells, "the floor is not connected"),
        (metrics.entry_goal_distance.is_some(), "no route leads from the entry to the goal"),
        (metrics.dead_ends > 0, "the maze has no dead end"),
        (metrics.junctions > 0, "the maze has no junction"),
    ];
    let broken = conditions.into_iter().filter(|&(holds, _)| !holds);
    let mut problems: Vec<String> = broken.map(|(_, problem)| problem.into()).collect();

    let pieces = maze.pieces().iter();
    let mut keys = pieces.clone().filter(|(_, piece)| matches!(piece, Piece::Key(_)));
    for &(door, piece) in pieces {
        let Piece::Door(material) = piece else { continue };
        let in_order = keys.next().is_some_and(|&(key, piece)| {
            let both_places = places.get(&key).zip(places.get(&door));
            piece == Piece::Key(material) && both_places.is_some_and(|(key, door)| key < door)
        });
        if !in_order {
            let name = maze.grid.name(door);
            problems.push(format!("the door at {name} has no key before it on the main route"));
        }
    }
    problems
}
