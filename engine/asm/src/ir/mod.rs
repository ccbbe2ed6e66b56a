//! Structured code on 64-bit words: what lowering produces and what WebAssembly is emitted from.

mod builder;
mod prune;
mod ranges;
mod site;

pub use builder::Builder;
pub use prune::prune;
pub use site::{MAX_DEPTH, MAX_WORK, PayloadForm, Problem, Shown, Site, SiteKind};

use crate::hir::StoredId;
use crate::types::Range;

pub type Local = u32;
pub type Block = Vec<Statement>;

pub const ANY: Range = (i64::MIN, i64::MAX);
/// How far [`Pure::Matching`] reads, which may be past the end of what it is asked about.
pub const MATCHED_BYTES: u32 = 16;
pub const FALSE: Op = Op::Const(0);
pub const TRUE: Op = Op::Const(1);

/// An operand. Truth is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Op {
    Local(Local),
    Const(i64),
}

impl Op {
    pub fn constant(self) -> Option<i64> {
        match self {
            Op::Const(value) => Some(value),
            Op::Local(_) => None,
        }
    }
}

/// Arithmetic wraps, shifts use the low six bits of their count, and division rounds to zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    CountOnes,
    TrailingZeros,
    LeadingZeros,
}

/// A place in memory: `address + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub address: Op,
    pub offset: u32,
    /// The stored function that it belongs to.
    pub region: Option<StoredId>,
}

impl Place {
    pub fn fixed(offset: u32) -> Place {
        Place { address: Op::Const(0), offset, region: None }
    }

    pub fn at(address: Op) -> Place {
        Place { address, offset: 0, region: None }
    }

    pub fn plus(self, bytes: u32) -> Place {
        Place { offset: self.offset + bytes, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Load {
    pub place: Place,
    pub bytes: u32,
    /// What it yields, for addresses from 0 to `last`.
    pub range: Range,
    pub last: i64,
    /// Equal loads with one version have one value. Scratch memory has no version.
    pub version: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pure {
    /// The current value of a local that [`Statement::Assign`] sets.
    Read(Local),
    Unary(Unary, Op),
    Binary(Binary, Op, Op),
    Within(Op, Range),
    Select(Op, Op, Op),
    Load(Load),
    /// One bit for each of [`MATCHED_BYTES`] bytes: whether it equals the operand.
    Matching(Load, Op),
    /// Where the frames of called functions start.
    StackBase,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// The host handles a [`Site`].
    Event,
    /// The host picks a number below the argument.
    Draw,
    Function(u32),
}

#[derive(Clone, Debug)]
pub enum Statement {
    Set(Local, Pure),
    Assign(Local, Op),
    Store {
        place: Place,
        bytes: u32,
        value: Op,
    },
    Copy {
        to: Place,
        from: Place,
        bytes: u32,
    },
    Clear {
        place: Place,
        bytes: u32,
    },
    If(Op, Block, Block),
    /// Repeats until a [`Statement::Break`] that is in no inner loop.
    Loop(Block),
    Break,
    Call {
        callee: Callee,
        arguments: Vec<Op>,
        results: Vec<Local>,
        reads: Vec<StoredId>,
    },
    Trap,
    /// An update that is yet to be placed. None is left in a finished function.
    Update(usize),
}

#[derive(Debug, Default)]
pub struct Function {
    /// The parameters are the first locals.
    pub parameters: u32,
    pub locals: u32,
    pub body: Block,
    pub results: Vec<Op>,
}

/// What becomes one WebAssembly module.
#[derive(Debug, Default)]
pub struct Unit {
    pub functions: Vec<Function>,
    /// The functions that the host calls. Each takes two words and gives one.
    pub entries: Vec<u32>,
    pub data: Vec<(u32, Vec<u8>)>,
    pub sites: Vec<Site>,
    pub stack_base: u32,
    pub stack_bytes: u32,
    /// Whether it adds to [`LOOP_FUEL`](crate::layout::LOOP_FUEL).
    pub counts_rounds: bool,
    /// Per offered function, whether it does.
    pub metered: Vec<bool>,
}

impl Pure {
    pub fn operands(&self) -> [Op; 3] {
        match *self {
            Pure::Read(local) => [Op::Local(local), FALSE, FALSE],
            Pure::Unary(_, a) | Pure::Within(a, _) => [a, FALSE, FALSE],
            Pure::Binary(_, a, b) => [a, b, FALSE],
            Pure::Select(a, b, c) => [a, b, c],
            Pure::Load(load) => [load.place.address, FALSE, FALSE],
            Pure::Matching(load, byte) => [load.place.address, byte, FALSE],
            Pure::StackBase => [FALSE; 3],
        }
    }

    pub fn load(&self) -> Option<&Load> {
        match self {
            Pure::Load(load) | Pure::Matching(load, _) => Some(load),
            _ => None,
        }
    }
}
