//! Arguments that several commands share.

use std::sync::Arc;

use agon_core::Game;
use clap::Args;

#[derive(Args)]
pub struct GameOptions {
    /// A bundled game (see `agon list`), or an .asm, .kif or .gdl file
    pub game: String,
    /// Set a parameter of the rules (see `agon describe GAME`)
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    pub settings: Vec<(String, String)>,
}

impl GameOptions {
    pub fn load(&self) -> anyhow::Result<Arc<dyn Game>> {
        Ok(agon_arena::rules::load(&self.game, &self.settings)?)
    }
}

fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, as in `--set width=30`")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
