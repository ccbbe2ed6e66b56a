//! Reads a bot as a row of statements, without its names, constants, layout and comments.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use agon_core::GameInfo;
use agon_scripting::Submission;
use agon_scripting::api::BUILTINS;
use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};

use super::lexers::{self, Syntax, TokenKind};

/// A longer statement is a table of data, which says little about its author.
const MAX_SIZE: u32 = 30;
const MAX_NAMES: usize = 12;
/// Enough for a WebAssembly file to be listed by itself.
const BINARY_SIZE: u32 = 1000;
/// The keywords that never go on with a statement.
const OPENERS: [&str; 8] = ["if", "for", "while", "return", "else", "elseif", "function", "fn"];

/// The names that mean something on `game`, and so cannot be changed.
pub struct GameNames<'a>(FxHashSet<&'a str>);

impl<'a> GameNames<'a> {
    pub fn of(game: &'a GameInfo) -> GameNames<'a> {
        let functions = game.functions.iter().map(|function| &function.name[..]);
        let builtins = BUILTINS.iter().map(|builtin| builtin.name);
        GameNames(functions.chain(builtins).chain([&game.controlled[..], "setMove"]).collect())
    }
}

/// A simple statement, or the head of a compound one.
#[derive(Default)]
pub struct Statement {
    /// A position in the submission's files.
    pub file: usize,
    pub span: Range<usize>,
    /// Its number of tokens, up to a limit.
    pub size: u32,
    /// The hash of its tokens, in which a name is its position in `names`.
    shape: u64,
    /// The hashes of its names, in order of appearance.
    names: Vec<u64>,
}

impl Statement {
    /// A hash of this statement and a later one. Consistent renaming does not change it.
    pub fn with(&self, later: &Statement) -> u64 {
        let mut hasher = FxHasher::default();
        (self.shape, later.shape).hash(&mut hasher);
        for name in &later.names {
            self.names.iter().position(|known| known == name).hash(&mut hasher);
        }
        hasher.finish()
    }

    fn push(&mut self, token: impl Hash, span: &Range<usize>) {
        self.span = if self.size == 0 { span.start } else { self.span.start }..span.end;
        self.size = MAX_SIZE.min(self.size + 1);
        self.shape = FxBuildHasher.hash_one((self.shape, token));
    }

    fn push_name(&mut self, name: &str, span: &Range<usize>) {
        let name = FxBuildHasher.hash_one(name);
        if self.names.len() < MAX_NAMES && !self.names.contains(&name) {
            self.names.push(name);
        }
        self.push(self.names.iter().position(|known| *known == name), span);
    }
}

/// Whether Agon writes this file anew for each match, whatever a submission holds.
pub fn is_generated(path: &str) -> bool {
    matches!(path.rsplit('/').next(), Some("agon.h" | "agon_abi.h"))
}

/// The statements of all the files. A WebAssembly bot has two, which stand for all of its bytes.
pub fn read(bot: &Submission, names: &GameNames<'_>) -> Vec<Statement> {
    let Some(syntax) = bot.language().and_then(lexers::syntax) else {
        let shape = FxBuildHasher.hash_one(bot.file(&bot.entry));
        return Vec::from([(); 2].map(|()| Statement {
            shape,
            size: BINARY_SIZE,
            ..Statement::default()
        }));
    };
    let mut statements = Vec::new();
    for (file, (path, contents)) in bot.files.iter().enumerate() {
        if let (Ok(text), false) = (str::from_utf8(contents), is_generated(path)) {
            statements.extend(split(text, syntax, names).map(|it| Statement { file, ..it }));
        }
    }
    statements
}

fn split(text: &str, syntax: &Syntax, names: &GameNames<'_>) -> impl Iterator<Item = Statement> {
    let [separators, keywords] =
        [syntax.separators, syntax.keywords].map(|it| FxHashSet::from_iter(it.split(' ')));
    let tokens = (syntax.tokens)(text);
    let word = |at: usize| tokens.get(at).map_or("", |(_, span)| &text[span.clone()]);
    let (mut statements, mut current) = (Vec::new(), Statement::default());
    let (mut at, mut after_operand) = (0, false);
    while let Some((kind, span)) = tokens.get(at) {
        let this = word(at);
        let is_name = *kind == TokenKind::Word && !keywords.contains(this);
        let is_member = at > 0 && word(at - 1) == ".";
        // A function that is moved to another file is called as `file.name(` or `file::name(`.
        let called = at + if word(at + 1) == "." { 2 } else { 3 };
        let is_qualifier = word(at + 1) == "." || (word(at + 1), word(at + 2)) == (":", ":");
        let is_dropped = is_name
            && !is_member
            && is_qualifier
            && word(called + 1) == "("
            && !names.0.contains(word(called));
        let is_separator = separators.contains(this);
        // Where two operands meet, a statement has ended, whatever the lines look like.
        let starts = after_operand && (is_name || ["table", "math", "std", "this"].contains(&this));
        if is_separator || starts || OPENERS.contains(&this) {
            statements.push(std::mem::take(&mut current));
        }
        after_operand = match kind {
            _ if is_separator || is_dropped => false,
            TokenKind::Sign => [")", "]", "}"].contains(&this),
            TokenKind::Word => is_name || ["true", "false", "nil", "else", "break"].contains(&this),
            TokenKind::Number | TokenKind::Text => true,
        };
        let is_games = match this.strip_prefix("game_") {
            Some(name) => names.0.contains(name),
            None => is_member && names.0.contains(this),
        };
        match kind {
            _ if is_separator || is_dropped => {}
            TokenKind::Number => current.push("0", span),
            TokenKind::Text => current.push("''", span),
            _ if is_name && !is_games => current.push_name(this, span),
            _ => current.push(this, span),
        }
        at = if is_dropped { called } else { at + 1 };
    }
    statements.into_iter().chain([current]).filter(|statement| statement.size > 0)
}
