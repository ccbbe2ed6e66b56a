//! The syntax tree.

use agon_core::Span;

#[derive(Clone, Debug, Default)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Module {
    /// Its last word.
    pub end: Span,
    pub name: Name,
    pub doc: String,
    pub uses: Vec<Name>,
    pub declarations: Vec<Declaration>,
    /// Every text literal.
    pub texts: Vec<String>,
    /// The words of declarations that did not parse. They may name things that we never saw.
    pub skipped: Vec<String>,
}

#[derive(Debug)]
pub struct Declaration {
    /// The declared name, or else the keyword.
    pub name: Name,
    pub doc: String,
    pub public: bool,
    pub hidden: bool,
    pub overrides: bool,
    pub kind: DeclarationKind,
}

#[derive(Debug)]
pub enum DeclarationKind {
    Param {
        ty: TypeExpr,
        default: Expr,
    },
    Seats {
        range: (i64, i64),
        default: i64,
        names: Vec<Name>,
    },
    Fuel(i64),
    Enum(Vec<Name>),
    Type(TypeExpr),
    Stored {
        controlled: bool,
        parameters: Vec<Parameter>,
        ty: TypeExpr,
        initial: Option<Expr>,
    },
    Derived {
        is_static: bool,
        parameters: Vec<Parameter>,
        ty: Option<TypeExpr>,
        body: Expr,
    },
    Action {
        parameters: Vec<Parameter>,
        body: Rule,
    },
    /// One agent called by the declaration's name, or one for each member of the type so called.
    Agent {
        for_each: bool,
        active: Option<Expr>,
        body: Rule,
    },
    Invariant {
        condition: Expr,
        message: Option<String>,
    },
    /// When the hidden function of the declaration's name is seen.
    Visible {
        parameters: Vec<Name>,
        viewer: Name,
        condition: Expr,
    },
    Init(Rule),
    AfterStep(Rule),
    Observer(Rule),
    Guess {
        viewer: Name,
        body: Rule,
    },
    Scenario {
        title: String,
        settings: Vec<(String, String)>,
        parts: Vec<ScenarioPart>,
    },
}

#[derive(Debug)]
pub enum ScenarioPart {
    Given(Rule),
    Move(Span, Vec<Expr>),
    Expect(Expr),
    /// It makes the scenario a test position.
    Play(agon_core::Play),
    /// An `allow` or a `forbid`.
    Restrict {
        span: Span,
        allows: bool,
        moves: Vec<Expr>,
    },
}

impl ScenarioPart {
    pub fn is_play(&self) -> bool {
        matches!(self, ScenarioPart::Play(_))
    }
}

impl Module {
    /// The settings of each of its test positions, with the place of its declaration.
    pub fn positions(&self) -> impl Iterator<Item = (&[(String, String)], Span)> {
        self.declarations.iter().filter_map(|declaration| match &declaration.kind {
            DeclarationKind::Scenario { settings, parts, .. }
                if parts.iter().any(ScenarioPart::is_play) =>
            {
                Some((&settings[..], declaration.name.span))
            }
            _ => None,
        })
    }
}

#[derive(Debug)]
pub struct Parameter {
    /// Empty if only a type was written.
    pub name: Name,
    pub ty: Option<TypeExpr>,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub struct TypeExpr {
    pub span: Span,
    pub kind: TypeKind,
}

#[derive(Debug)]
pub enum TypeKind {
    Named(String),
    Range(Box<Expr>, Box<Expr>),
    Record(Vec<(Option<Name>, TypeExpr)>),
    Set(Box<TypeExpr>),
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

/// A name with its arguments, if it has any.
#[derive(Debug)]
pub struct Call {
    pub name: Name,
    pub arguments: Vec<Argument>,
}

/// `x in A, y in B with guard`
#[derive(Debug)]
pub struct Binders {
    pub variables: Vec<(Name, Expr)>,
    pub guard: Option<Box<Expr>>,
}

#[derive(Debug)]
pub struct Case<T> {
    pub subject: Box<Expr>,
    pub arms: Vec<(Vec<Expr>, T)>,
    pub otherwise: Option<Box<T>>,
}

#[derive(Debug)]
pub enum ExprKind {
    Int(i64),
    Bool(bool),
    Text(String),
    Undef,
    Call(Call),
    Tuple(Vec<Argument>),
    /// A record's field, or in a bot what a state is asked.
    Field(Box<Expr>, Call),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Case(Case<Expr>),
    Let(Name, Box<Expr>, Box<Expr>),
    Set(Vec<Expr>),
    /// `{ x in A : condition }`
    Filter(Name, Box<Expr>, Box<Expr>),
    /// `{ element : binders }`
    Image(Box<Expr>, Binders),
    Quantified(Quantifier, Binders, Option<Box<Expr>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Implies,
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
    Subset,
    Range,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Intersect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Exists,
    All,
    Count,
    Sum,
    Min,
    Max,
}

#[derive(Debug)]
pub struct Rule {
    pub span: Span,
    pub kind: RuleKind,
}

#[derive(Debug)]
pub enum RuleKind {
    /// Rules that fire together; `skip` has none.
    Block(Vec<Rule>),
    Update(Call, Expr),
    /// `insert` if the flag is set, else `remove`.
    Member(bool, Expr, Call),
    Call(Call),
    Draw(Call),
    If(Expr, Box<Rule>, Option<Box<Rule>>),
    Case(Case<Rule>),
    Let(Name, Expr, Box<Rule>),
    Forall(Binders, Box<Rule>),
    Choose(Binders, Box<Rule>, Option<Box<Rule>>),
    Seq(Vec<Rule>),
    While(Expr, Box<Rule>),
}
