//! Text to syntax tree. The parser returns a tree *and* its errors, and knows no name's meaning.

pub mod ast;
mod cursor;
mod declarations;
mod expressions;
mod rules;
mod scenarios;
mod token;

use agon_core::Diagnostic;
pub use token::NO_LISTS;

/// Parses the file numbered `file`, leaving out the declarations that have mistakes.
pub fn parse(file: u32, text: &str, errors: &mut Vec<Diagnostic>) -> ast::Module {
    cursor::Parser::new(file, text).module(errors)
}
