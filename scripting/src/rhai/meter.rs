//! The fuel and memory of the Rhai bot that is running on this thread.
//!
//! Rhai counts operations but not the copies that they make, and has no limit on total memory.
//! Both show in what it allocates, so the process's allocator keeps a tally while a bot runs.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use super::blocks::BlockPrice;
use crate::api::Refusal;

/// Fuel is counted in ticks, because an operation of Rhai does less than an instruction of Lua.
const TICKS_PER_FUEL: i64 = 5;
const TICKS_PER_OPERATION: u64 = 2;

/// Allocating costs one operation for so many small blocks, or so many bytes of larger ones.
/// Remainders are dropped at each operation, so the few short-lived blocks that an optimiser may
/// remove cost nothing in any build.
const SMALL_BLOCKS: u64 = 8;
const LARGE_BYTES: u64 = 64;
const LARGEST_SMALL_BLOCK: usize = 128;

/// Comparing or indexing a string is one operation however long it is, so it costs one more for
/// each time that this fits in the string.
pub const LONG_TEXT: usize = 4 << 10;

/// Rhai's strings are the only blocks with this alignment.
const TEXT_ALIGNMENT: usize = 2;

/// Making a block larger than this is paid for with [credit](RhaiMeter::pay_for_growth).
const LARGE_GROWTH: usize = 4 << 10;
/// The most credit is one tick for so many bytes that the bot holds: enough to move them twice.
const BYTES_PER_CREDIT: i64 = (LARGE_BYTES / TICKS_PER_OPERATION / 2) as i64;

/// The limit that stopped a bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LimitReached {
    Fuel,
    Memory,
}

impl From<LimitReached> for Refusal {
    fn from(limit: LimitReached) -> Refusal {
        match limit {
            LimitReached::Fuel => Refusal::fuel(),
            LimitReached::Memory => Refusal::memory(),
        }
    }
}

/// Which operations pay for a long string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextPricing {
    /// Any of them might read it, so all pay for the longest that the bot holds.
    #[default]
    EveryOperation,
    /// Only those that read it. Watching them slows a script, so it is kept for those that collect
    /// text.
    ByUse,
}

/// What a bot holds from one decision to the next.
#[derive(Clone, Copy, Default)]
pub struct MemoryUse {
    bytes: i64,
    /// The ticks of growth that its earlier work has paid for.
    credit: i64,
    /// How many long strings it has, by the logarithm of their size in units of [`LONG_TEXT`].
    long_texts: [u32; 16],
    text_pricing: TextPricing,
}

impl MemoryUse {
    /// That of a bot whose source has a string or a name of this many bytes.
    pub fn with_text(bytes: usize, text_pricing: TextPricing) -> MemoryUse {
        let mut memory_use = MemoryUse { text_pricing, ..MemoryUse::default() };
        memory_use.note_text(bytes, 1);
        memory_use
    }

    fn note_text(&mut self, bytes: usize, change: i32) {
        if let Some(class) = (bytes / LONG_TEXT).checked_ilog2() {
            let count = &mut self.long_texts[class.min(15) as usize];
            *count = count.saturating_add_signed(change);
        }
    }

    fn longest_text(&self) -> u64 {
        self.long_texts.iter().rposition(|count| *count > 0).map_or(0, |class| 1 << class)
    }

    fn ticks_per_operation(&self) -> u64 {
        match self.text_pricing {
            TextPricing::EveryOperation => TICKS_PER_OPERATION * (1 + self.longest_text()),
            TextPricing::ByUse => TICKS_PER_OPERATION,
        }
    }
}

struct RhaiMeter {
    counting: Cell<bool>,
    ticks: Cell<i64>,
    ticks_per_operation: Cell<u64>,
    /// The ticks that were left when the credit was last brought up to date.
    ticks_at_credit: Cell<i64>,
    memory_limit: Cell<i64>,
    /// The bytes that the bot may still allocate. Negative past the limit.
    room: Cell<i64>,
    /// Its `bytes` and `credit` are out of date while the bot runs.
    memory_use: Cell<MemoryUse>,
    /// What was allocated since the last operation.
    small_blocks: Cell<u64>,
    large_bytes: Cell<u64>,
    limit: Cell<Option<LimitReached>>,
    /// Nothing was allocated since the last operation, and no limit is reached.
    is_settled: Cell<bool>,
}

thread_local! {
    // Without a destructor or lazy start, so that the allocator can use it at any time.
    static METER: RhaiMeter = const {
        RhaiMeter {
            counting: Cell::new(false),
            ticks: Cell::new(i64::MAX),
            ticks_per_operation: Cell::new(0),
            ticks_at_credit: Cell::new(0),
            memory_limit: Cell::new(i64::MAX),
            room: Cell::new(i64::MAX),
            memory_use: Cell::new(MemoryUse { bytes: 0, credit: 0, long_texts: [0; 16], text_pricing: TextPricing::EveryOperation }),
            small_blocks: Cell::new(0),
            large_bytes: Cell::new(0),
            limit: Cell::new(None),
            is_settled: Cell::new(false),
        }
    };
}

impl RhaiMeter {
    /// Notes that a block was allocated (`change` is 1) or freed (-1).
    #[inline]
    fn note(&self, size: usize, align: usize, change: i32) {
        if self.counting.get() {
            self.note_counted(size, align, change);
        }
    }

    /// Kept out of line, so that the allocator stays small where no bot runs.
    #[inline(never)]
    fn note_counted(&self, size: usize, align: usize, change: i32) {
        let (size, costs_fuel) = match BlockPrice::of(size, align) {
            BlockPrice::FuelAndMemory(size) => (size, true),
            BlockPrice::Memory(size) => (size, false),
            BlockPrice::Nothing => return,
        };
        self.room.update(|room| room - i64::from(change) * footprint(size) as i64);
        if change > 0 {
            self.is_settled.set(false);
        }
        if !costs_fuel {
            return;
        }
        if size <= LARGEST_SMALL_BLOCK {
            self.small_blocks.update(|count| count + u64::from(change > 0));
        } else {
            self.note_large(size, align, change);
        }
    }

    #[inline(never)]
    fn note_large(&self, size: usize, align: usize, change: i32) {
        if change > 0 {
            self.large_bytes.update(|bytes| bytes + size as u64);
        }
        if align == TEXT_ALIGNMENT && size >= LONG_TEXT {
            let mut memory_use = self.memory_use.get();
            memory_use.note_text(size, change);
            self.memory_use.set(memory_use);
            self.ticks_per_operation.set(memory_use.ticks_per_operation());
        }
    }

    /// Takes a block that has just grown to `size` off the bill, as far as the credit goes.
    ///
    /// Doubling a long array can take much of a decision's fuel, but little beside all the work
    /// that filled it. So each tick that a bot spends earns a tick of credit for growth.
    #[cold]
    fn pay_for_growth(&self, size: usize) {
        let mut memory_use = self.current_memory_use();
        let operations =
            (size as u64 / LARGE_BYTES).min(memory_use.credit as u64 / TICKS_PER_OPERATION);
        self.large_bytes.update(|bytes| bytes.saturating_sub(operations * LARGE_BYTES));
        memory_use.credit -= (operations * TICKS_PER_OPERATION) as i64;
        self.memory_use.set(memory_use);
        self.ticks_at_credit.set(self.ticks.get().max(0));
    }

    fn current_memory_use(&self) -> MemoryUse {
        let (bytes, earlier) = (self.memory_limit.get() - self.room.get(), self.memory_use.get());
        let earned = self.ticks_at_credit.get() - self.ticks.get().max(0);
        let credit = (earlier.credit + earned).min(bytes / BYTES_PER_CREDIT).max(0);
        MemoryUse { bytes, credit, ..earlier }
    }

    #[inline]
    fn pay_for_one(&self) -> Result<(), LimitReached> {
        let (ticks, price) = (self.ticks.get(), self.ticks_per_operation.get() as i64);
        if !self.is_settled.get() || ticks < price {
            return self.pay(1);
        }
        self.ticks.set(ticks - price);
        Ok(())
    }

    #[inline(never)]
    fn pay(&self, operations: u64) -> Result<(), LimitReached> {
        self.is_settled.set(true);
        let allocating =
            self.small_blocks.take() / SMALL_BLOCKS + self.large_bytes.take() / LARGE_BYTES;
        let price = operations
            .saturating_mul(self.ticks_per_operation.get())
            .saturating_add(allocating * TICKS_PER_OPERATION);
        let ticks = self.ticks.get().saturating_sub_unsigned(price);
        self.ticks.set(ticks);
        match self.limit.get() {
            None if (ticks | self.room.get()) >= 0 => Ok(()),
            None if self.room.get() < 0 => Err(self.stop(LimitReached::Memory)),
            _ => Err(self.stop(LimitReached::Fuel)),
        }
    }

    /// The first limit that is reached stays reached, also if the library swallows the error.
    #[cold]
    fn stop(&self, limit: LimitReached) -> LimitReached {
        let limit = self.limit.get().unwrap_or(limit);
        self.limit.set(Some(limit));
        self.is_settled.set(false);
        limit
    }
}

/// What a block takes from the system, with the allocator's header.
fn footprint(size: usize) -> usize {
    size.next_multiple_of(16) + 16
}

/// Readies the meter for a decision, which is counted from [`counted`] on.
pub fn begin(fuel: u64, memory: u64, memory_use: MemoryUse) {
    METER.with(|meter| {
        meter.ticks.set(clamped(fuel) * TICKS_PER_FUEL);
        meter.ticks_at_credit.set(meter.ticks.get());
        meter.memory_limit.set(clamped(memory));
        meter.room.set(clamped(memory) - memory_use.bytes);
        meter.ticks_per_operation.set(memory_use.ticks_per_operation());
        meter.memory_use.set(memory_use);
        meter.small_blocks.set(0);
        meter.large_bytes.set(0);
        meter.limit.set(None);
        meter.is_settled.set(false);
    });
}

/// Ends the decision that began with this `fuel`, and gives the fuel that it used.
pub fn end(fuel: u64) -> (u64, MemoryUse) {
    METER.with(|meter| {
        let used = clamped(fuel) - fuel_left().max(0);
        let memory_use = meter.current_memory_use();
        begin(u64::MAX, u64::MAX, MemoryUse::default());
        (used as u64, memory_use)
    })
}

fn clamped(amount: u64) -> i64 {
    amount.min(1 << 60) as i64
}

/// Pays for operations, and for what was allocated since the last payment.
#[inline]
pub fn pay(operations: u64) -> Result<(), LimitReached> {
    METER.with(|meter| meter.pay(operations))
}

/// Like `pay(1)`, which Rhai asks for at every operation.
#[inline]
pub fn pay_for_one() -> Result<(), LimitReached> {
    METER.with(RhaiMeter::pay_for_one)
}

/// Pays for work that was measured, and so is no dearer for long strings.
pub fn pay_measured(operations: u64) -> Result<(), LimitReached> {
    let price = operations.saturating_mul(TICKS_PER_OPERATION);
    METER.with(|meter| meter.ticks.update(|ticks| ticks.saturating_sub_unsigned(price)));
    pay(0)
}

/// About how often [`LONG_TEXT`] fits in the longest string that the bot holds.
pub fn longest_text() -> u64 {
    METER.with(|meter| meter.memory_use.get().longest_text())
}

/// Gives back the price of an operation that the bot's source does not have.
pub fn refund_one() {
    METER.with(|meter| {
        meter.ticks.update(|ticks| ticks.saturating_add_unsigned(TICKS_PER_OPERATION))
    });
}

/// Checks that so many more bytes would fit, before a library function allocates them at once.
pub fn reserve(bytes: u64) -> Result<(), LimitReached> {
    METER.with(|meter| match meter.room.get().saturating_sub_unsigned(bytes) {
        0.. => Ok(()),
        _ => Err(meter.stop(LimitReached::Memory)),
    })
}

/// Negative once the fuel has run out.
#[inline]
pub fn fuel_left() -> i64 {
    METER.with(|meter| meter.ticks.get().div_euclid(TICKS_PER_FUEL))
}

/// Takes what a call of the host cost. The next operation notices if that was too much.
#[inline]
pub fn spend(fuel: i64) {
    let price = fuel.saturating_mul(TICKS_PER_FUEL);
    METER.with(|meter| meter.ticks.update(|ticks| ticks.saturating_sub(price)));
}

pub fn stop(limit: LimitReached) -> LimitReached {
    METER.with(|meter| meter.stop(limit))
}

/// Runs `work` with what it allocates and frees put down to the bot.
#[inline]
pub fn counted<T>(work: impl FnOnce() -> T) -> T {
    with_counting(true, work)
}

/// The bytes that the bot would need to keep what `make` makes.
pub fn counted_size<T>(make: impl FnOnce() -> T) -> u64 {
    let room = || METER.with(|meter| meter.room.get());
    let before = room();
    let _made = counted(make);
    before.abs_diff(room())
}

/// Runs the host's own `work`. A block must be freed on the side where it was allocated.
#[inline]
pub fn uncounted<T>(work: impl FnOnce() -> T) -> T {
    with_counting(false, work)
}

#[inline]
fn with_counting<T>(counting: bool, work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            METER.with(|meter| meter.counting.set(self.0));
        }
    }
    let _restore = Restore(METER.with(|meter| meter.counting.replace(counting)));
    work()
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: every request goes to `System` unchanged, and the tally neither allocates nor unwinds.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        METER.with(|meter| meter.note(layout.size(), layout.align(), 1));
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        METER.with(|meter| meter.note(layout.size(), layout.align(), 1));
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        METER.with(|meter| meter.note(layout.size(), layout.align(), -1));
        unsafe { System.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // Rhai's strings ask for the size that they already have at every append.
        if size != layout.size() {
            METER.with(|meter| {
                meter.note(layout.size(), layout.align(), -1);
                meter.note(size, layout.align(), 1);
                if size > layout.size().max(LARGE_GROWTH) && meter.counting.get() {
                    meter.pay_for_growth(size);
                }
            });
        }
        unsafe { System.realloc(block, layout, size) }
    }
}
