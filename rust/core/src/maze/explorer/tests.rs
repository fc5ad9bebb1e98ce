//! The rule book, one rule a test, on a corridor that is walked from its left end.

use super::{Blocked, Start, State, Step};
use crate::grid::{Grid, parse_moves};
use crate::maze::layout::Maze;
use crate::maze::misreading::Misreading;
use crate::maze::pieces::Material::{Copper, Gold, Ordinary};
use crate::maze::pieces::{Piece, Speed, Treasure};

const LENGTH: usize = 12;
const START: Start = Start { health: 5, max_health: 8, keys: [0; 4], treasures: 0 };
const CHEST: Piece = Piece::Chest { lock: Ordinary, treasure: Treasure::Gem, count: 3 };
const POISON: Piece = Piece::Poison { damage: 1, duration: 2 };
const KEY: Piece = Piece::Key(Ordinary);
const DOOR: Piece = Piece::Door(Ordinary);

/// Row 1 is floor, with `pieces` from B1 on and the goal at its end. Row 2 is wall.
struct Corridor {
    maze: Maze,
    state: State,
    used: Vec<bool>,
    rules: Option<Misreading>,
}

impl Corridor {
    fn new(pieces: &[Piece]) -> Self {
        let grid = Grid::from_rows(&[".".repeat(LENGTH), "#".repeat(LENGTH)]).unwrap();
        let (entry, goal) = (grid.cell(0, 0), grid.cell(0, LENGTH - 1));
        let mut maze = Maze::empty(grid, entry, goal, [2, 1, 3]);
        for (place, &piece) in pieces.iter().enumerate() {
            maze.put(maze.grid.cell(0, place + 1), piece);
        }
        Self {
            state: State::new(entry, &START),
            used: vec![false; pieces.len()],
            maze,
            rules: None,
        }
    }

    /// Makes the moves under the classic rules, and gives the last one's step.
    fn go(&mut self, moves: &str) -> Step {
        let mut step = Step::default();
        for direction in parse_moves(moves).unwrap() {
            step = self.state.make_move(&self.maze, direction, |it| self.used[it], self.rules);
            step.used.inspect(|&piece| self.used[piece] = true);
        }
        step
    }

    /// Makes the moves as `maze-track` does.
    fn go_endlessly(&mut self, moves: &str) {
        for direction in parse_moves(moves).unwrap() {
            let tile_at = |cell| self.maze.tile(cell);
            self.state.move_without_dying(&self.maze, direction, tile_at, |_| false, None);
        }
    }

    fn cell(&self) -> String {
        self.maze.grid.name(self.state.cell)
    }
}

fn after(pieces: &[Piece], moves: &str) -> State {
    let mut corridor = Corridor::new(pieces);
    corridor.go(moves);
    corridor.state
}

#[test]
fn a_wall_or_the_edge_blocks_and_still_takes_time() {
    let mut corridor = Corridor::new(&[]);
    for way in ["U", "D", "L"] {
        assert_eq!(corridor.go(way).blocked, Some(Blocked::WallOrOutside));
    }
    assert_eq!(corridor.cell(), "A1");
    assert_eq!((corridor.state.blocked_moves, corridor.state.elapsed_time), (3, 6));
}

#[test]
fn a_door_blocks_without_a_key_of_its_material() {
    assert_eq!(Corridor::new(&[DOOR]).go("R").blocked, Some(Blocked::ClosedDoorWithoutKey));
    let mut corridor = Corridor::new(&[Piece::Key(Gold), Piece::Door(Copper)]);
    assert_eq!(corridor.go("RR").blocked, Some(Blocked::ClosedDoorWithoutMatchingKey));
    assert_eq!((corridor.cell(), corridor.state.keys), ("B1".into(), [0, 0, 0, 1]));
}

#[test]
fn a_door_takes_a_key_once_and_stays_open() {
    let state = after(&[KEY, DOOR], "RRLRRL");
    assert_eq!((state.keys, state.opened_doors, state.blocked_moves), ([0; 4], 1, 0));
}

#[test]
fn a_chest_never_blocks_and_waits_for_a_key() {
    let mut corridor = Corridor::new(&[CHEST, KEY]);
    assert_eq!(corridor.go("R"), Step { passed_chest: Some(0), ..Step::default() });
    assert_eq!(corridor.go("RL").used, Some(0));
    let state = corridor.state;
    assert_eq!((state.keys, state.treasures, state.opened_chests), ([0; 4], [0, 0, 3, 0], 1));
}

#[test]
fn an_object_acts_once_and_not_in_a_blocked_move() {
    let state = after(&[Piece::Trap { damage: 2 }], "RDLR");
    assert_eq!((state.health, state.triggered_traps), (3, 1));
}

#[test]
fn healing_stops_at_the_maximum() {
    let state = after(&[Piece::Medicine { recovery: 2 }, Piece::Healing { recovery: 2 }], "RR");
    assert_eq!((state.health, state.used_medicines, state.used_potions), (8, 1, 1));
}

#[test]
fn the_dead_make_no_move_and_take_no_time() {
    let mut corridor = Corridor::new(&[Piece::Trap { damage: 9 }]);
    assert!(corridor.go("R").died);
    assert_eq!(corridor.go("RR"), Step { blocked: Some(Blocked::Dead), ..Step::default() });
    let state = corridor.state;
    assert_eq!((corridor.cell(), state.health, state.elapsed_time), ("B1".into(), 0, 2));
    assert_eq!((state.alive, state.blocked_moves, state.blocked_after_death), (false, 2, 2));
}

#[test]
fn poison_acts_in_each_of_the_next_moves_blocked_or_not() {
    let health = ["R", "RD", "RDR", "RDRR"].map(|moves| after(&[POISON], moves).health);
    assert_eq!(health, [5, 4, 3, 3]);
}

#[test]
fn new_poison_replaces_the_old_and_neither_acts_in_that_move() {
    let pieces = [POISON, Piece::Poison { damage: 3, duration: 1 }];
    assert_eq!(["RR", "RRR", "RRRR"].map(|moves| after(&pieces, moves).health), [5, 2, 2]);
}

#[test]
fn an_object_acts_before_the_poison_does() {
    assert_eq!(after(&[POISON, Piece::Healing { recovery: 9 }], "RR").health, 7);
    assert_eq!(after(&[POISON, Piece::Antidote], "RRR").health, 5);
    // Death comes last in a move, so healing after it is too late.
    let strong = Piece::Poison { damage: 5, duration: 1 };
    assert!(after(&[strong, Piece::Healing { recovery: 1 }], "RR").alive);
    assert!(!after(&[strong, KEY, Piece::Healing { recovery: 1 }], "RRR").alive);
}

#[test]
fn a_speed_starts_with_the_next_move_and_counts_blocked_ones() {
    let mut corridor = Corridor::new(&[Piece::Haste { duration: 2 }]);
    let steps = ["R", "D", "R", "R"].map(|way| (corridor.go(way), corridor.state.elapsed_time));
    assert_eq!(steps.map(|(_, time)| time), [2, 3, 4, 6]);
    assert_eq!(steps.map(|(step, _)| step.speed_expired), [false, false, true, false]);
}

#[test]
fn a_new_speed_replaces_the_old_after_the_move_that_enters_it() {
    let state = after(&[Piece::Haste { duration: 5 }, Piece::Slow { duration: 2 }], "RRR");
    assert_eq!(
        (state.elapsed_time, state.speed, state.speed_remaining),
        (2 + 1 + 3, Speed::Slow, 1)
    );
}

#[test]
fn the_goal_is_reached_once_and_the_walk_goes_on() {
    let mut corridor = Corridor::new(&[]);
    assert!(corridor.go(&"R".repeat(LENGTH - 1)).reached_goal);
    assert!(!corridor.go("LR").reached_goal);
    corridor.go("L");
    assert_eq!((corridor.cell(), corridor.state.reached_goal), ("K1".into(), true));
}

#[test]
fn on_a_track_objects_act_at_every_entry_and_a_door_closes_again() {
    let mut corridor = Corridor::new(&[KEY, DOOR]);
    corridor.go_endlessly("RLRRRL");
    assert_eq!((corridor.cell(), corridor.state.keys[0]), ("C1".into(), 0));
    corridor.go_endlessly("RL");
    assert_eq!((corridor.cell(), corridor.state.blocked_moves), ("D1".into(), 1));
}

#[test]
fn on_a_track_nobody_dies() {
    let mut corridor = Corridor::new(&[Piece::Trap { damage: 9 }, Piece::Healing { recovery: 2 }]);
    corridor.go_endlessly("RR");
    assert_eq!(
        (corridor.cell(), corridor.state.health, corridor.state.alive),
        ("C1".into(), 2, true)
    );
}

#[test]
fn each_misreading_gives_a_state_of_its_own() {
    let end = |rules| {
        let pieces = [
            KEY,
            Piece::Medicine { recovery: 9 },
            POISON,
            Piece::Slow { duration: 3 },
            DOOR,
            Piece::Key(Gold),
            Piece::Door(Copper),
        ];
        let mut corridor = Corridor { rules, ..Corridor::new(&pieces) };
        let fatal = Corridor { rules, ..Corridor::new(&[Piece::Trap { damage: 9 }]) }.go("RR");
        // The states on the way, since a walk forgets a move's delay.
        let states = "RRLRRRDURRR".chars().map(|way| {
            corridor.go(&way.to_string());
            corridor.state
        });
        (states.collect::<Vec<_>>(), fatal)
    };
    let mut seen = vec![end(None)];
    for &misreading in Misreading::ALL {
        assert!(!seen.contains(&end(Some(misreading))), "{misreading:?}");
        seen.push(end(Some(misreading)));
    }
}
