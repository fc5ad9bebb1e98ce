//! Lets the caller stop a long computation.

use std::cell::Cell;

use crate::{Error, Result};

/// Cells or moves handled between two polls: some tens of milliseconds.
const WORK_PER_POLL: usize = 1 << 21;

/// Counts work done and now and then asks the caller whether to stop.
pub struct Interrupt<'a> {
    should_stop: &'a dyn Fn() -> bool,
    work_since_poll: Cell<usize>,
}

impl<'a> Interrupt<'a> {
    pub fn new(should_stop: &'a dyn Fn() -> bool) -> Self {
        Self { should_stop, work_since_poll: Cell::new(0) }
    }

    pub fn never() -> Interrupt<'static> {
        Interrupt::new(&|| false)
    }

    /// Records `work` cells or moves handled. Every loop that input can make long calls this.
    pub fn check(&self, work: usize) -> Result<()> {
        let total = self.work_since_poll.get() + work;
        if total < WORK_PER_POLL {
            self.work_since_poll.set(total);
            return Ok(());
        }
        self.work_since_poll.set(0);
        if (self.should_stop)() { Err(Error::Interrupted) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polls_only_after_enough_work() {
        let interrupt = Interrupt::new(&|| true);
        assert_eq!(interrupt.check(WORK_PER_POLL - 1), Ok(()));
        assert_eq!(interrupt.check(1), Err(Error::Interrupted));
    }
}
