//! A compiled sheet behind the [`Game`] interface.

use std::sync::Arc;

use agon_core::{Game, GameInfo, Machine, Move, Value};

use crate::kif::{self, value_of};
use crate::machine::GdlMachine;
use crate::network::LazyNetwork;
use crate::sheet::Sheet;
use crate::weight::weight;

pub struct GdlGame {
    sheet: Arc<Sheet>,
    pub network: Arc<LazyNetwork>,
    /// The joint moves that lead to the test position that its matches start from.
    pub set_up: Arc<[Vec<Move>]>,
}

impl GdlGame {
    pub fn new(sheet: Sheet, may_ground: bool) -> GdlGame {
        let mut sheet = Arc::new(sheet);
        let weight = weight(&sheet);
        Arc::get_mut(&mut sheet).expect("the trial is over").info.weight = weight;
        GdlGame {
            network: Arc::new(LazyNetwork::new(sheet.clone(), may_ground)),
            sheet,
            set_up: Arc::default(),
        }
    }
}

impl Game for GdlGame {
    fn info(&self) -> &GameInfo {
        &self.sheet.info
    }

    fn machine(&self) -> Box<dyn Machine> {
        Box::new(
            GdlMachine::new(self.sheet.clone(), self.network.clone()).after(self.set_up.clone()),
        )
    }

    fn prepare(&self) {
        self.network.get();
    }

    fn move_value(&self, mv: Move) -> Value {
        self.sheet
            .moves
            .read(mv, |code| self.sheet.rules.vocabulary.decode(code))
            .unwrap_or(Value::Undef)
    }

    fn move_from(&self, value: &Value) -> Option<Move> {
        let mut code = Vec::new();
        self.sheet.rules.vocabulary.encode(value, &mut code)?;
        Some(self.sheet.moves.number(&code))
    }

    fn read_move(&self, text: &mut &str) -> Option<Move> {
        let expr = kif::read_first(text).ok()??;
        let mv = self.move_from(&value_of(&expr).ok()?)?;
        *text = &text[expr.span.end as usize..];
        Some(mv)
    }
}
