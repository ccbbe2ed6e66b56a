//! The bots that come with Agon.
