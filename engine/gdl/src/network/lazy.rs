//! Decides when a game's network is built.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use super::Network;
use crate::sheet::Sheet;

/// After this many steps by the prover, a game is worth grounding.
const STEPS_BEFORE_GROUNDING: u32 = 1000;

pub struct LazyNetwork {
    sheet: Arc<Sheet>,
    network: OnceLock<Option<Arc<Network>>>,
    proved_steps: AtomicU32,
}

impl LazyNetwork {
    pub fn new(sheet: Arc<Sheet>, may_ground: bool) -> LazyNetwork {
        let network = if may_ground { OnceLock::new() } else { OnceLock::from(None) };
        LazyNetwork { sheet, network, proved_steps: AtomicU32::new(0) }
    }

    /// The network, which is built now if nobody has tried yet.
    pub fn get(&self) -> Option<&Arc<Network>> {
        let build = || Network::build(&self.sheet.rules, &self.sheet.moves).map(Arc::new);
        self.network.get_or_init(build).as_ref()
    }

    /// The network if it is there, or has become worth building with `steps` more by the prover.
    pub fn after(&self, steps: u32) -> Option<&Arc<Network>> {
        let is_due = self.network.get().is_some()
            || self.proved_steps.fetch_add(steps, Ordering::Relaxed) >= STEPS_BEFORE_GROUNDING;
        is_due.then(|| self.get())?
    }
}
