//! Spreads the cost of growing a large container over several decisions.
//!
//! A `std::vector` that doubles or a hash table that is rebuilt can take more than a decision's
//! fuel, and must not be stopped halfway. That is the bot's own code, which the host cannot tell
//! from any other. So it is not made free: the bot borrows fuel from a large allocation until its
//! next use of the host, and pays it back from what its decisions leave unused.
//!
//! All amounts are instructions of WebAssembly.

/// Smaller containers grow for a small part of a decision's fuel.
const LARGE_BLOCK: u64 = 4 << 10;
/// Enough to move the entries of a hash table into buckets of four bytes each.
const LENT_PER_BYTE: u64 = 16;

#[derive(Default)]
pub struct GrowthDebt {
    owed: u64,
    loan: Option<Loan>,
}

struct Loan {
    /// What the bot had left before it.
    own: u64,
    lent: u64,
    /// A container that grows frees its old block. A new one does not, and is paid for at once.
    replaces_a_block: bool,
}

impl GrowthDebt {
    /// Gives what is `left` with a loan for a new block of so many `bytes`. The debt stays within
    /// twice what the bot `spent` in earlier decisions, and within two instructions for each byte of
    /// its `memory` with the block.
    pub fn lend(&mut self, left: u64, bytes: u64, spent: u64, memory: u64) -> u64 {
        let own = self.end_loan(left);
        if bytes < LARGE_BLOCK {
            return own;
        }
        let most = 2 * spent.min(memory + bytes);
        let lent = (bytes * LENT_PER_BYTE).min(most.saturating_sub(self.owed));
        self.loan = Some(Loan { own, lent, replaces_a_block: false });
        own + lent
    }

    pub fn note_free(&mut self) {
        if let Some(loan) = &mut self.loan {
            loan.replaces_a_block = true;
        }
    }

    /// Takes back what the bot has not used of a loan, and gives what it has `left` then.
    #[inline]
    pub fn end_loan(&mut self, left: u64) -> u64 {
        let Some(Loan { own, lent, replaces_a_block }) = self.loan.take() else { return left };
        let used = own + lent - left;
        let borrowed = if replaces_a_block { used.min(lent) } else { used.saturating_sub(own) };
        self.owed += borrowed;
        own - (used - borrowed)
    }

    /// Pays from what is `left` at the end of a decision, and gives the rest.
    pub fn repay(&mut self, left: u64) -> u64 {
        let left = self.end_loan(left);
        let paid = left.min(self.owed);
        self.owed -= paid;
        left - paid
    }
}
