//! The limits that a user chose, each of which may be left to its default.

use std::time::Duration;

use agon_core::Limits;
use serde::{Deserialize, Serialize};

use crate::play::Setup;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LimitOptions {
    pub fuel: Option<u64>,
    pub match_fuel: Option<u64>,
    /// In megabytes.
    pub memory: Option<u64>,
    pub strikes: Option<u32>,
    pub max_steps: Option<u32>,
    pub stall: Option<Duration>,
}

impl LimitOptions {
    pub const MAX_FUEL: u64 = 1_000_000_000_000_000;
    pub const MAX_MEMORY: u64 = 4096;
    pub const MAX_STEPS: u32 = 10_000_000;

    /// The setup with `usual` for each limit that was not chosen.
    pub fn setup(&self, usual: Limits) -> Setup {
        let setup = Setup::new(Limits {
            fuel: self.fuel.unwrap_or(usual.fuel),
            match_fuel: self.match_fuel.or(usual.match_fuel),
            memory: self.memory.map_or(usual.memory, |megabytes| megabytes.saturating_mul(1 << 20)),
            strikes: self.strikes.unwrap_or(usual.strikes),
            steps: self.max_steps.unwrap_or(usual.steps),
        });
        Setup { stall: self.stall.unwrap_or(setup.stall), ..setup }
    }

    /// The options that give these limits.
    pub fn of(limits: Limits, stall: Duration) -> LimitOptions {
        fn unusual<T: PartialEq>(value: T, usual: T) -> Option<T> {
            (value != usual).then_some(value)
        }
        let usual = Limits::DEFAULT;
        LimitOptions {
            fuel: unusual(limits.fuel, usual.fuel),
            match_fuel: limits.match_fuel,
            memory: unusual(limits.memory >> 20, usual.memory >> 20),
            strikes: unusual(limits.strikes, usual.strikes),
            max_steps: unusual(limits.steps, usual.steps),
            stall: unusual(stall, Setup::new(limits).stall),
        }
    }
}
