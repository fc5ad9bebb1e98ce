//! A maze that is explored turn by turn, through a small view.
//!
//! Its doors form a chain: each key but the first lies behind the door that the key before it
//! opens, and the goal lies behind the last. So one key is in reach at a time, none can be wasted,
//! and the shortest solution is the shortest way from each key to the next.

mod careful;
mod fading;
mod generate;
mod map;
mod mapless;
mod mindless;
mod play;
mod scout;
mod solution;
mod walls;
mod wording;

pub use careful::{Aim, Par, Plan, explore_carefully};
pub use generate::Design;
pub use map::{HEALING, HEALTH, Map, TRAP_DAMAGE};
pub use mapless::{ERRANDS, FEATURES, Mapless};
pub use mindless::{Habit, Mindless};
pub use play::{Ending, Mistake, Outcome, Play, STRIKES, Sight, Stop, Tally};
pub use solution::Leg;
pub use wording::{Phrases, Wording};
