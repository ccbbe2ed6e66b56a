//! A compiled ASM game behind the [`Game`] interface.

use std::sync::{Arc, OnceLock};

use agon_core::{Game, GameInfo, Machine, Move, RuleError, Source, Value};

use super::compiled::CompiledGame;
use super::machine::AsmMachine;
use crate::hir::Program;

pub struct AsmGame {
    pub(super) compiled: Arc<CompiledGame>,
    leak: OnceLock<Option<RuleError>>,
}

impl AsmGame {
    pub fn new(source: Source, program: Program, optimise: bool) -> Result<AsmGame, RuleError> {
        Ok(AsmGame {
            compiled: Arc::new(CompiledGame::new(source, program, optimise)?),
            leak: OnceLock::new(),
        })
    }
}

impl Game for AsmGame {
    fn info(&self) -> &GameInfo {
        &self.compiled.info
    }

    fn machine(&self) -> Box<dyn Machine> {
        Box::new(AsmMachine::new(&self.compiled))
    }

    fn look_ahead_leak(&self) -> Option<RuleError> {
        self.leak.get_or_init(|| super::leaks::find(&self.compiled)).clone()
    }

    fn move_value(&self, mv: Move) -> Value {
        self.compiled.move_type.nth(mv.0)
    }

    fn move_from(&self, value: &Value) -> Option<Move> {
        self.compiled.move_type.ordinal_of(value).map(Move)
    }

    fn read_move(&self, text: &mut &str) -> Option<Move> {
        self.move_from(&self.compiled.move_type.read(text)?)
    }
}
