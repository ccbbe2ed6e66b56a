//! Placeholder
pub struct BotCode;
pub struct BotFailure;
pub struct BotMachine;
pub trait Senses {}
pub const EVENT_FUEL: u64 = 200;
pub fn charge(_: &mut wasmtime::Caller<'_, super::instance::Host>, _: u64) -> wasmtime::Result<()> {
    Ok(())
}
