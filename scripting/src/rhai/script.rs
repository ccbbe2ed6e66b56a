//! A submission's Rhai files, parsed.
//!
//! A position in Rhai names no file. So the files are numbered through, as if each followed the
//! one before it, and a line tells both.

use std::cell::RefCell;
use std::rc::Rc;

use agon_core::{FaultKind, Place, Stop, closest};
use rhai::{
    AST, Engine, EvalAltResult, Expr, LexError, OptimizationLevel, ParseErrorType, Position,
    ScriptFuncDef, Token,
};
use rustc_hash::FxHashSet;

use super::adapt::{Adapter, DecideFunction};
use super::faults;
use super::meter::{LONG_TEXT, TextPricing};
use super::runtime::{MOST_VARIABLES, RhaiRuntime};
use crate::{BotLanguage, Submission};

/// Rhai's positions have 16 bits for the line.
const MOST_LINES: usize = 65_000;
const DEEPEST_EXPRESSION: usize = 128;
/// The parser compares each function, and each key of a map, with all before it.
const MOST_FUNCTIONS: usize = 2000;
const MOST_KEYS: usize = 5000;

/// What is wrong with a file, and where.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct CompileError {
    pub message: String,
    pub position: Position,
}

impl CompileError {
    pub fn new(message: impl Into<String>, position: Position) -> CompileError {
        CompileError { message: message.into(), position }
    }
}

pub struct ScriptFile {
    pub path: String,
    /// The lines of the files before this one.
    lines_before: usize,
    /// A mistake matters only if the file is used.
    pub ast: Result<AST, CompileError>,
}

pub struct Script {
    submission: Rc<Submission>,
    /// The first is the entry.
    pub files: Vec<ScriptFile>,
    /// The entry's statements outside functions.
    pub top_level: Expr,
    pub decide: DecideFunction,
    pub longest_text: usize,
    pub text_pricing: TextPricing,
    assignments: FxHashSet<Position>,
}

/// What the tokens tell and the tree does not.
#[derive(Default)]
struct TokenNotes {
    /// The positions of each `}` that follows a `;`.
    closed_by_semicolon: FxHashSet<Position>,
    longest_text: usize,
    has_long_name: bool,
    /// It starts with an empty string, adds text to something, or spells out a long string.
    collects_text: bool,
    previous: Option<Token>,
}

impl TokenNotes {
    fn text_pricing(&self) -> TextPricing {
        // Rhai compares names in operations that no hook can watch.
        match self.collects_text && !self.has_long_name {
            true => TextPricing::ByUse,
            false => TextPricing::EveryOperation,
        }
    }
}

impl Script {
    pub fn compile(runtime: &RhaiRuntime, submission: Rc<Submission>) -> Result<Script, Stop> {
        let notes = Rc::new(RefCell::new(TokenNotes::default()));
        let parser = parser(runtime, notes.clone());
        submission.source(&submission.entry)?;
        let others = submission.files.iter().map(|(path, _)| path).filter(|path| {
            **path != submission.entry && BotLanguage::of(path) == Some(BotLanguage::Rhai)
        });
        let (mut files, mut lines_before) = (Vec::new(), 0);
        for path in std::iter::once(&submission.entry).chain(others) {
            let text = submission.source(path).map_err(|stop| {
                CompileError::new(format!("{path}: {}", stop.message), Position::NONE)
            });
            let lines = 1 + text.as_deref().unwrap_or("").matches('\n').count();
            if lines_before + lines > MOST_LINES {
                let why = format!("a bot's Rhai files may have {MOST_LINES} lines in all");
                return Err(Stop::new(FaultKind::Load, Some(submission.place(path, None)), why));
            }
            let ast = text.and_then(|text| {
                let text = text.trim_start_matches('\u{feff}');
                let comment = if text.starts_with("#!") { "//" } else { "" };
                let parsed = parser.compile("\n".repeat(lines_before) + comment + text);
                parsed.map_err(|error| CompileError::new(error.0.to_string(), error.1))
            });
            files.push(ScriptFile { path: path.clone(), lines_before, ast });
            lines_before += lines;
        }
        let text_pricing = notes.borrow().text_pricing();
        let TokenNotes { closed_by_semicolon, longest_text, .. } = notes.take();
        let (top_level, decide, assignments) = Default::default();
        let mut script = Script {
            submission,
            files,
            top_level,
            decide,
            longest_text,
            text_pricing,
            assignments,
        };
        match script.adapt(runtime, &closed_by_semicolon) {
            Ok(()) => Ok(script),
            Err(error) => {
                Err(Stop::new(FaultKind::Load, Some(script.place(error.position)), error.message))
            }
        }
    }

    fn adapt(
        &mut self,
        runtime: &RhaiRuntime,
        closed_by_semicolon: &FxHashSet<Position>,
    ) -> Result<(), CompileError> {
        let parsed = self.files.iter().filter_map(|file| file.ast.as_ref().ok());
        let mut adapter = Adapter::new(&runtime.api, self.text_pricing, parsed);
        let entry = self.files[0].ast.clone()?;
        self.decide = adapter.decide(decide_of(&entry)?, closed_by_semicolon)?;
        for file in &mut self.files {
            if let Ok(ast) = &file.ast {
                file.ast = adapter.file(ast);
            }
        }
        self.top_level = super::adapt::block(self.files[0].ast.clone()?.statements().to_vec());
        self.assignments = adapter.assignments;
        Ok(())
    }

    /// The functions of all files, closures among them.
    pub fn functions(&self) -> impl Iterator<Item = &ScriptFuncDef> {
        let parsed = self.files.iter().filter_map(|file| file.ast.as_ref().ok());
        parsed.flat_map(AST::iter_fn_def).map(|function| &**function)
    }

    /// Whether the property or index at `position` is the target of an assignment.
    pub fn assigns_at(&self, position: Position) -> bool {
        self.assignments.contains(&position)
    }

    pub fn file_at(&self, position: Position) -> &ScriptFile {
        let line = position.line().unwrap_or(1);
        &self.files[self.files.partition_point(|file| file.lines_before < line) - 1]
    }

    pub fn place(&self, position: Position) -> Place {
        let file = self.file_at(position);
        let line = position.line().map(|line| (line - file.lines_before) as u32);
        self.submission.place(&file.path, line)
    }
}

fn decide_of(entry: &AST) -> Result<&ScriptFuncDef, CompileError> {
    let named = |name| entry.iter_fn_def().filter(move |function| function.name == name);
    if let Some(decide) = named("decide").find(|function| function.params.len() == 1) {
        return Ok(decide);
    }
    let names = entry.iter_fn_def().map(|function| function.name.as_str());
    let near = closest("decide", names).and_then(|name| named(name).min_by_key(|f| f.params.len()));
    Err(match near {
        Some(near) => CompileError::new(
            format!("write `fn decide(game)`, not `fn {near}`"),
            near.body.start_position(),
        ),
        None => CompileError::new("the bot has no `fn decide(game)`", Position::NONE),
    })
}

#[allow(deprecated, reason = "Rhai marks what it may still change that way")]
fn parser(runtime: &RhaiRuntime, notes: Rc<RefCell<TokenNotes>>) -> Engine {
    let mut parser = Engine::new_raw();
    // The optimiser computes constants, and nothing would meter that.
    parser.set_optimization_level(OptimizationLevel::None);
    parser.set_max_expr_depths(DEEPEST_EXPRESSION, DEEPEST_EXPRESSION);
    parser.set_max_functions(MOST_FUNCTIONS).set_max_map_size(MOST_KEYS);
    parser.on_def_var(|_, _, context| {
        if context.scope().len() < MOST_VARIABLES {
            return Ok(true);
        }
        let why = LexError::ImproperSymbol(String::new(), faults::too_many_variables());
        Err(EvalAltResult::ErrorParsing(ParseErrorType::BadInput(why), Position::NONE).into())
    });
    let names = runtime.names.clone();
    parser.on_parse_token(move |token, position, _| {
        let notes = &mut *notes.borrow_mut();
        let previous = notes.previous.replace(token.clone());
        let after_dot = matches!(previous, Some(Token::Period | Token::Elvis));
        let after_semicolon = previous == Some(Token::SemiColon);
        match &token {
            Token::RightBrace if after_semicolon => _ = notes.closed_by_semicolon.insert(position),
            Token::StringConstant(text) | Token::InterpolatedString(text) => {
                notes.longest_text = notes.longest_text.max(text.len());
                let is_empty = text.is_empty() && matches!(token, Token::StringConstant(_));
                notes.collects_text |= text.len() >= LONG_TEXT
                    || previous == Some(Token::PlusAssign)
                    || is_empty && matches!(previous, Some(Token::Equals | Token::Colon));
            }
            Token::Identifier(name) => {
                notes.longest_text = notes.longest_text.max(name.len());
                notes.has_long_name |= name.len() >= LONG_TEXT;
            }
            // The rules may use a name that Rhai reserves, as in `game.go`.
            _ if after_dot && names.contains(&token.to_string()) => {
                return Token::Identifier(Box::new(token.to_string().into()));
            }
            _ => {}
        }
        token
    });
    parser
}
