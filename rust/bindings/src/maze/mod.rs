//! Maze trials.

mod explore;
mod layout;
mod question;
mod recipe;
mod text;
mod track;
mod walk;
mod wire;

use maze_test_core::maze;
use pyo3::prelude::*;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("MAX_MAZE_MOVES", maze::MAX_MOVES)?;
    module.add("MAX_MAZE_PIECES", maze::MAX_PIECES)?;
    module.add_class::<explore::ExploreMap>()?;
    module.add_class::<explore::ExplorePlay>()?;
    module.add_class::<explore::ExploreWording>()?;
    module.add_class::<layout::MazeLayout>()?;
    module.add_class::<question::QuestionForm>()?;
    module.add_class::<recipe::MazeRecipe>()?;
    module.add_class::<text::FieldForm>()?;
    module.add_class::<text::StepPhrases>()?;
    module.add_class::<walk::MazeStep>()?;
    module.add_class::<walk::MazeWalk>()?;
    track::register(module)?;
    module.add_class::<wire::MazeStart>()?;
    module.add_class::<wire::PieceTraits>()?;
    module.add_class::<wire::StepEvents>()?;
    module.add_function(wrap_pyfunction!(layout::cell_name, module)?)?;
    module.add_function(wrap_pyfunction!(layout::parse_cell_name, module)?)
}
