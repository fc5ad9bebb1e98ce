//! Writes a walk out, a line for each move.

use super::explorer::{State, Step};
use super::fields::Field;
use super::phrase::{Phrase, Text, columns};
use super::text::Form;
use super::walk::Walk;
use crate::Result;
use crate::interrupt::Interrupt;

/// Every line states these. It states any other field only where its move changed it.
const ALWAYS: [Field; 3] = [Field::FinalPosition, Field::Health, Field::BlockedMoves];

/// Each array is a sentence, cut at its blanks.
pub struct StepPhrases {
    /// Before the state at the start.
    pub start: Phrase,
    /// By direction, around the move's number and then the cell that it tries to enter.
    pub towards: [[Phrase; 3]; 4],
    /// By direction, around the number of a move that has no cell to try.
    pub nowhere: [[Phrase; 2]; 4],
    /// Before the state that a move leaves.
    pub now: Phrase,
    /// Around a checkpoint's move and then its cell.
    pub checkpoint: [Phrase; 3],
}

impl StepPhrases {
    /// `events` tells in words what happened in a move.
    pub fn describe<'a>(
        &self,
        walk: &Walk,
        state_form: &Form,
        interval: usize,
        events: impl Fn(Step) -> &'a str,
        interrupt: &Interrupt,
    ) -> Result<String> {
        let grid = &walk.maze.grid;
        let (columns, mut text) =
            (columns(grid.cols()), Text::with_capacity(walk.moves.len() * 96));
        let mut before = State::new(walk.maze.entry, &walk.start);
        text.push(&self.start);
        state_form.push(&before, grid, |_| true, &mut text);
        text.end_line();
        for (((step, after), &direction), number) in walk.steps().zip(&walk.moves).zip(1u64..) {
            interrupt.check(16)?;
            let push_move = |sentence: &[Phrase], cell, text: &mut Text| {
                text.push(&sentence[0]);
                text.push_number(number);
                text.push(&sentence[1]);
                if let Some(end) = sentence.get(2) {
                    text.push_cell(grid, &columns, cell);
                    text.push(end);
                }
            };
            let (target, way) = (grid.step(before.cell, direction), direction as usize);
            let has_target = before.alive && grid.contains(target);
            push_move(
                if has_target { &self.towards[way] } else { &self.nowhere[way] },
                target,
                &mut text,
            );
            text.push_str(events(step));
            text.push(&self.now);
            let is_told =
                |field: Field| ALWAYS.contains(&field) || field.of(&before) != field.of(&after);
            state_form.push(&after, grid, is_told, &mut text);
            text.end_line();
            if interval > 0 && number.is_multiple_of(interval as u64) {
                push_move(&self.checkpoint, after.cell, &mut text);
                text.end_line();
            }
            before = after;
        }
        Ok(text.finish())
    }
}
