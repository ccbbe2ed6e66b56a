//! Changes to a parsed script that Rhai has no setting for.
//!
//! They keep the place of a fault, route `**`, `-`, `${…}`, `switch` and `try` past the meter, note
//! what closures hold, and take away some traps: a closure may use `game`, and a function sees the
//! file's constants.

use std::num::NonZeroUsize;

use rhai::{
    AST, ASTFlags, ASTNode, CustomExpr, Dynamic, Engine, Expr, FlowControl, FnCallExpr,
    FnCallHashes, ImmutableString, Module, Namespace, OptimizationLevel, Position, ScriptFuncDef,
    ScriptFuncPayload, Stmt, StmtBlock, Token,
};
use rustc_hash::FxHashSet;

use super::direct_call::DirectCall;
use super::faults;
use super::meter::{LONG_TEXT, TextPricing};
use super::runtime::Hook;
use super::script::CompileError;
use crate::api::Api;

/// Rhai tries a `switch`'s ranges one by one, in one operation.
const MOST_RANGES: usize = 256;

type Names = FxHashSet<ImmutableString>;

/// The function that the referee calls.
#[derive(Default)]
pub struct DecideFunction {
    pub parameter: ImmutableString,
    pub body: Expr,
    /// Where its last statement stands, whose value it returns.
    pub end: Position,
}

pub struct Adapter<'a> {
    api: &'a Api,
    text_pricing: TextPricing,
    /// The names of the script's functions, and of those that a method call may mean.
    functions: Names,
    methods: Names,
    /// The variables that are assigned to somewhere.
    reassigned: Names,
    /// The constants of the current file that the current function does not hide.
    constants: Names,
    /// Models of nodes that hold hashes, which only the parser can make.
    to_string: FnCallExpr,
    global: Namespace,
    compile_error: Option<CompileError>,
    /// The positions of the properties and indices that are assigned to.
    pub assignments: FxHashSet<Position>,
}

impl<'a> Adapter<'a> {
    pub fn new<'f>(
        api: &'a Api,
        text_pricing: TextPricing,
        files: impl Iterator<Item = &'f AST>,
    ) -> Adapter<'a> {
        let (mut functions, mut methods, mut reassigned) = <(Names, Names, Names)>::default();
        for ast in files {
            for function in ast.iter_fn_def() {
                functions.insert(function.name.clone());
                // Otherwise the bot's own `fn score(state)` would hide `state.score(seat)`.
                let is_member = api.members().iter().any(|(name, _)| function.name == name);
                if !is_member || uses_this(function) {
                    methods.insert(function.name.clone());
                }
            }
            ast.walk(&mut |path| {
                if let Some(ASTNode::Stmt(Stmt::Assignment(assignment))) = path.last()
                    && let Expr::Variable(variable, ..) = &assignment.1.lhs
                {
                    reassigned.insert(variable.1.clone());
                }
                true
            });
        }
        let (to_string, global) = models();
        let (constants, compile_error, assignments) = Default::default();
        Adapter {
            api,
            text_pricing,
            functions,
            methods,
            reassigned,
            constants,
            to_string,
            global,
            compile_error,
            assignments,
        }
    }

    pub fn file(&mut self, ast: &AST) -> Result<AST, CompileError> {
        let constants = ast.statements().iter().filter_map(|statement| match statement {
            Stmt::Var(defined, flags, _) if flags.contains(ASTFlags::CONSTANT) => {
                Some(&defined.0.name)
            }
            _ => None,
        });
        let constants: Names = constants.cloned().collect();
        let mut functions = Module::new();
        for function in ast.iter_fn_def() {
            self.constants = constants.clone();
            self.constants.retain(|name| !function.params.contains(name));
            let mut body = body(function).clone();
            self.statements(&mut body);
            let body = ScriptFuncPayload::Statements(hooked(Hook::Function, body));
            functions.set_script_fn(ScriptFuncDef { body, ..(**function).clone() });
        }
        self.constants.clear();
        let mut statements = ast.statements().to_vec();
        for statement in &mut statements {
            self.statement(statement);
            if let Stmt::Var(parts, flags, position) = statement
                && flags.contains(ASTFlags::CONSTANT)
            {
                parts.1 = hook(Hook::Constant, parts.1.take(), *position);
            }
        }
        self.compile_error.take().map_or_else(|| Ok(AST::new(statements, functions)), Err)
    }

    /// `decide` runs among the file's own variables, and returns nothing after a semicolon.
    pub fn decide(
        &mut self,
        function: &ScriptFuncDef,
        closed_by_semicolon: &FxHashSet<Position>,
    ) -> Result<DecideFunction, CompileError> {
        let mut body = body(function).clone();
        let end = body.statements().last().map_or(body.position(), Stmt::position);
        drop_last_value(&mut body, closed_by_semicolon);
        self.statements(&mut body);
        let decide = DecideFunction {
            parameter: function.params[0].clone(),
            body: Expr::Stmt(body.into()),
            end,
        };
        self.compile_error.take().map_or(Ok(decide), Err)
    }

    fn statements(&mut self, block: &mut StmtBlock) {
        block.statements_mut().iter_mut().for_each(|statement| self.statement(statement));
    }

    fn flow(&mut self, flow: &mut FlowControl) {
        self.expression(&mut flow.expr);
        self.statements(&mut flow.body);
        self.statements(&mut flow.branch);
    }

    fn statement(&mut self, node: &mut Stmt) {
        match node {
            Stmt::If(flow, _) | Stmt::While(flow, _) | Stmt::Do(flow, ..) => self.flow(flow),
            Stmt::For(parts, _) => self.flow(&mut parts.2),
            Stmt::TryCatch(flow, _) => {
                self.statements(&mut flow.body);
                self.statements(&mut flow.branch);
                flow.body = hooked(Hook::Try, std::mem::take(&mut flow.body));
            }
            Stmt::Switch(parts, position) => {
                if parts.1.ranges.len() > MOST_RANGES {
                    self.compile_error = Some(CompileError::new(
                        format!("a `switch` may have {MOST_RANGES} ranges"),
                        *position,
                    ));
                }
                self.expression(&mut parts.0);
                parts.0 = hook(Hook::Switch, parts.0.take(), *position);
                for case in &mut parts.1.expressions {
                    self.expression(&mut case.lhs);
                    self.expression(&mut case.rhs);
                }
            }
            Stmt::Var(parts, ..) => self.expression(&mut parts.1),
            Stmt::Assignment(parts) => {
                let (operator, sides) = &mut **parts;
                self.note_target(&sides.lhs);
                self.chain(&mut sides.lhs);
                self.expression(&mut sides.rhs);
                if let Some((.., token, _)) = operator.get_op_assignment_info() {
                    guard_operand(token, &mut sides.rhs);
                } else if let Some(found) = DirectCall::of(self.api, &sides.lhs, Some(&sides.rhs)) {
                    *node = statement(short_cut(found, block(vec![node.take()])));
                }
            }
            Stmt::FnCall(call, position) => {
                *node = statement(Expr::FnCall(call.clone(), *position));
                self.statement(node);
            }
            Stmt::Block(block) => self.statements(block),
            Stmt::Expr(value)
            | Stmt::BreakLoop(Some(value), ..)
            | Stmt::Return(Some(value), ..) => {
                self.expression(value);
            }
            Stmt::Import(parts, _) => self.expression(&mut parts.0),
            Stmt::Share(captured) => {
                let shares = captured.iter().filter_map(|one| self.share(one));
                *node = statement(block(shares.collect()));
            }
            _ => {}
        }
        // Indexing has no position of its own, so a limit that is reached there gets the loop's.
        if let Stmt::While(_, position) | Stmt::Do(.., position) | Stmt::For(_, position) = *node {
            *node = statement(hook(Hook::Loop, block(vec![node.take()]), position));
        }
    }

    /// How a closure captures one variable. Rhai locks a captured variable while a method of it
    /// runs, so `game.legal().filter(|d| game.f(d))` would fail. A state never changes, so unless
    /// the variable does, the closure can take a copy.
    fn share(&self, captured: &(rhai::Ident, Option<NonZeroUsize>)) -> Option<Stmt> {
        let (variable, index) = captured;
        if index.is_none() && self.constants.contains(&variable.name) {
            return None;
        }
        let share = Stmt::Share(Box::new([captured.clone()].into_iter().collect()));
        let kind =
            if self.reassigned.contains(&variable.name) { Hook::Share } else { Hook::Capture };
        let mut hooked = hook(kind, block(vec![share]), variable.pos);
        if let Expr::Custom(custom, _) = &mut hooked {
            custom.state = variable.name.clone().into();
        }
        Some(statement(hooked))
    }

    fn note_target(&mut self, target: &Expr) {
        if let Expr::Dot(link, _, position) | Expr::Index(link, _, position) = target {
            match &link.rhs {
                Expr::Dot(..) | Expr::Index(..) if !target.options().contains(ASTFlags::BREAK) => {
                    self.note_target(&link.rhs);
                }
                last => self.assignments.extend([*position, last.position()]),
            }
        }
    }

    /// Adapts the parts of `a.b[c].d`, whose links look like expressions but are none.
    fn chain(&mut self, node: &mut Expr) {
        let ends = node.options().contains(ASTFlags::BREAK);
        let is_watched = self.text_pricing == TextPricing::ByUse && matches!(node, Expr::Index(..));
        let (Expr::Dot(link, ..) | Expr::Index(link, ..)) = node else {
            return self.expression(node);
        };
        self.expression(&mut link.lhs);
        if ends {
            self.expression(&mut link.rhs)
        } else {
            self.chain(&mut link.rhs)
        }
        match &mut link.rhs {
            _ if !is_watched => {}
            Expr::Dot(next, ..) | Expr::Index(next, ..) if !ends => {
                watch(Hook::Index, &mut next.lhs)
            }
            index => watch(Hook::Index, index),
        }
    }

    fn expression(&mut self, node: &mut Expr) {
        match node {
            Expr::InterpolatedString(parts, _) => {
                // If its own conversion fails, Rhai writes the value out without any limit.
                for part in
                    parts.iter_mut().filter(|part| !matches!(part, Expr::StringConstant(..)))
                {
                    self.expression(part);
                    let (position, mut call) = (part.position(), self.to_string.clone());
                    call.args[0] = only_value(part.take());
                    *part = call.into_fn_call_expr(position);
                }
            }
            Expr::Array(items, _) => items.iter_mut().for_each(|item| self.expression(item)),
            Expr::Map(fields, _) => {
                fields.0.iter_mut().for_each(|field| self.expression(&mut field.1))
            }
            Expr::And(terms, _) | Expr::Or(terms, _) | Expr::Coalesce(terms, _) => {
                terms.iter_mut().for_each(|term| self.expression(term));
            }
            Expr::Dot(..) | Expr::Index(..) => {
                self.chain(node);
                if let Some(found) = DirectCall::of(self.api, node, None) {
                    *node = short_cut(found, node.take());
                }
            }
            Expr::Stmt(block) => self.statements(block),
            Expr::Variable(variable, ..) => {
                let (index, name, namespace, _) = &mut **variable;
                if index.is_none() && namespace.is_empty() && self.constants.contains(name) {
                    *namespace = self.global.clone();
                }
            }
            Expr::MethodCall(call, _) => self.call(call, self.methods.contains(&call.name)),
            Expr::FnCall(call, position) if call.name == "eval" => {
                let why = faults::missing_facility("eval").unwrap_or_default();
                let why = Box::new(Expr::StringConstant(why.into(), *position));
                *node = block(vec![Stmt::Return(Some(why), ASTFlags::BREAK, *position)]);
            }
            Expr::FnCall(call, _) => {
                self.call(call, self.functions.contains(&call.name));
                if let (Some(operator), [left, right]) = (&call.op_token, &mut call.args[..]) {
                    guard_operand(operator, right);
                    if self.text_pricing == TextPricing::ByUse
                        && compares(operator)
                        && !is_short_constant(left)
                    {
                        watch(Hook::Compared, right);
                    }
                }
            }
            _ => {}
        }
    }

    fn call(&mut self, call: &mut FnCallExpr, may_be_scripted: bool) {
        call.args.iter_mut().for_each(|argument| self.expression(argument));
        if !may_be_scripted {
            call.hashes = FnCallHashes::from_native_only(call.hashes.native());
        }
    }
}

/// Rhai applies its operators to plain values without asking the library. Two need watching.
fn guard_operand(operator: &Token, right: &mut Expr) {
    let guard = match (operator, &*right) {
        (Token::PowerOf, _) => Hook::Exponent,
        (_, Expr::IntegerConstant(..) | Expr::FloatConstant(..)) => return,
        (Token::Minus, _) => Hook::Subtrahend,
        _ => return,
    };
    let position = right.position();
    *right = hook(guard, right.take(), position);
}

fn compares(operator: &Token) -> bool {
    use Token::*;
    matches!(
        operator,
        EqualsTo | NotEqualsTo | LessThan | LessThanEqualsTo | GreaterThan | GreaterThanEqualsTo
    )
}

/// Whether comparing with it, or indexing by it, takes little time in any string.
fn is_short_constant(value: &Expr) -> bool {
    match value {
        Expr::IntegerConstant(number, _) => (0..LONG_TEXT as i64).contains(number),
        Expr::StringConstant(text, _) => text.len() < LONG_TEXT,
        _ => matches!(
            value,
            Expr::FloatConstant(..)
                | Expr::CharConstant(..)
                | Expr::BoolConstant(..)
                | Expr::Unit(_)
        ),
    }
}

/// Puts a hook around an operand that may make Rhai read a long string.
fn watch(watcher: Hook, operand: &mut Expr) {
    if !is_short_constant(operand) {
        let position = operand.position();
        *operand = hook(watcher, operand.take(), position);
    }
}

fn models() -> (FnCallExpr, Namespace) {
    let mut parser = Engine::new_raw();
    parser.set_optimization_level(OptimizationLevel::None);
    let ast = parser.compile_expression("to_string(global::x)").expect("the model is valid Rhai");
    if let [Stmt::Expr(call)] = ast.statements()
        && let Expr::FnCall(call, _) = &**call
        && let Expr::Variable(constant, ..) = &call.args[0]
    {
        let hashes = FnCallHashes::from_native_only(call.hashes.native());
        return (FnCallExpr { hashes, ..(**call).clone() }, constant.2.clone());
    }
    unreachable!("the model is a call of one variable")
}

fn body(function: &ScriptFuncDef) -> &StmtBlock {
    let ScriptFuncPayload::Statements(body) = &function.body;
    body
}

fn uses_this(function: &ScriptFuncDef) -> bool {
    let is_not_this =
        &mut |path: &[ASTNode]| !matches!(path.last(), Some(ASTNode::Expr(Expr::ThisPtr(_))));
    !body(function).iter().all(|statement| statement.walk(&mut Vec::new(), is_not_this))
}

/// Rhai gives a block the value of its last statement, even if a semicolon follows that.
fn drop_last_value(block: &mut StmtBlock, closed_by_semicolon: &FxHashSet<Position>) {
    let has_semicolon = closed_by_semicolon.contains(&block.end_position());
    match block.statements_mut().last_mut() {
        Some(Stmt::Assignment(..) | Stmt::Var(..)) | None => {}
        Some(last) if has_semicolon => {
            let nothing = Stmt::Noop(last.position());
            block.statements_mut().push(nothing);
        }
        Some(last) => drop_value_of(last, closed_by_semicolon),
    }
}

fn drop_value_of(last: &mut Stmt, closed_by_semicolon: &FxHashSet<Position>) {
    let within = |block: &mut StmtBlock| drop_last_value(block, closed_by_semicolon);
    match last {
        Stmt::If(flow, _) | Stmt::TryCatch(flow, _) => {
            within(&mut flow.body);
            within(&mut flow.branch);
        }
        Stmt::Block(block) => within(block),
        Stmt::Switch(parts, _) => {
            for case in &mut parts.1.expressions {
                if let Expr::Stmt(block) = &mut case.rhs {
                    within(block);
                }
            }
        }
        _ => {}
    }
}

/// The expression of a block that holds nothing else, which Rhai can then pass without a copy.
fn only_value(value: Expr) -> Expr {
    match &value {
        Expr::Stmt(block) if let [Stmt::Expr(only)] = block.statements() => (**only).clone(),
        _ => value,
    }
}

pub fn block(statements: Vec<Stmt>) -> Expr {
    let start = statements.first().map_or(Position::NONE, Stmt::position);
    Expr::Stmt(StmtBlock::new(statements, start, Position::NONE).into())
}

fn statement(value: Expr) -> Stmt {
    Stmt::Expr(value.into())
}

fn short_cut((direct_call, inputs): (DirectCall, Vec<Expr>), original: Expr) -> Expr {
    let position = original.position();
    let mut node = hook(Hook::DirectCall, original, position);
    if let Expr::Custom(custom, _) = &mut node {
        custom.inputs.extend(inputs);
        custom.state = Dynamic::from(direct_call);
    }
    node
}

fn hooked(around: Hook, body: StmtBlock) -> StmtBlock {
    let start = body.position();
    StmtBlock::new([statement(hook(around, Expr::Stmt(body.into()), start))], start, start)
}

fn hook(hook: Hook, input: Expr, position: Position) -> Expr {
    let custom = CustomExpr {
        inputs: [input].into_iter().collect(),
        tokens: [hook.key().into()].into_iter().collect(),
        state: Default::default(),
        scope_may_be_changed: false,
        self_terminated: false,
    };
    Expr::Custom(custom.into(), position)
}
