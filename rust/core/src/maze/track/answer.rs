//! The asked form of the answer: a JSON list with a flat object for each leg.

use super::text::push_number;
use super::{Track, Walker};

impl Track {
    /// The right reply to the whole walk.
    pub fn answer(&self, states: &[Walker]) -> String {
        let mut text = String::with_capacity(states.len() * 100 + 20);
        text.push_str("<answer>[");
        for (leg, walker) in states.iter().enumerate() {
            text.push_str(if leg == 0 { "{\"cell\": \"" } else { ", {\"cell\": \"" });
            self.push_name(&mut text, walker.state.cell);
            text.push('"');
            for (name, count) in self.rules.counts().iter().zip(walker.counts()) {
                text.extend([", \"", name, "\": "]);
                push_number(&mut text, count);
            }
            text.push('}');
        }
        text + "]</answer>"
    }
}
