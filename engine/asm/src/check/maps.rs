//! `places`, which reads a set of positions from a map that is drawn in rows of text.

use std::collections::BTreeSet;

use agon_core::{Diagnostic, Span};

use super::{Checker, Origin};
use crate::hir::{Body, Expr, ExprKind};
use crate::types::{self, MAX_UNIVERSE};

impl Checker<'_> {
    /// The positions in `map` that show one of `letters`. The last row is y = 1, as on the board.
    pub(super) fn places(&mut self, map: &Expr, letters: &Expr, span: Span) -> Expr {
        let (Some(rows), Some(letters)) = (self.rows(map), self.rows(letters)) else {
            return self.unknown(span);
        };
        let width = rows.first().map_or(0, |(row, _)| row.len());
        if let Some((row, at)) = rows.iter().find(|(row, _)| row.len() != width) {
            let message = format!("this row is {} long, but the first is {width}", row.len());
            let error = Diagnostic::error(message).at(*at);
            return self.mistake(error.hint("make all rows of a map equally long"));
        }
        let axes = [width, rows.len()].map(|length| types::int((1, length as i64)));
        let ty = types::tuple(vec!["x".into(), "y".into()], axes.into());
        if !types::is_small(&ty) {
            let message = format!("a map has at most {MAX_UNIVERSE} places");
            return self.mistake(Diagnostic::error(message).at(map.span));
        }
        let wanted: BTreeSet<char> = letters.into_iter().flat_map(|(text, _)| text).collect();
        let mut places = Vec::new();
        for (y, (row, _)) in (1..).zip(rows.iter().rev()) {
            for (x, letter) in (1..).zip(row) {
                if wanted.contains(letter) {
                    let kind = ExprKind::Constant(vec![x, y]);
                    places.push(Expr { span, ty: ty.clone(), kind });
                }
            }
        }
        // As a static function, the set is made once and costs bots no fuel for its size.
        let set = Expr { span, ty: types::set_of(ty), kind: ExprKind::Set(places) };
        let routine = self.function(Origin { span, ..self.main_origin("places") }, &[], |_| set);
        self.invoke(routine, Vec::new(), span)
    }

    /// The letters of a text, or of each in a tuple of texts, which may have been given a name.
    fn rows(&mut self, expr: &Expr) -> Option<Vec<(Vec<char>, Span)>> {
        let written = self.written_out(expr);
        let fields = match &written.kind {
            ExprKind::Tuple(fields) => fields.as_slice(),
            _ => std::slice::from_ref(written),
        };
        let rows = fields.iter().map(|field| {
            let field = self.written_out(field);
            let ExprKind::Constant(words) = &field.kind else { return None };
            let text = (field.ty == self.text).then(|| self.text.decode(words))?;
            Some((text.to_string().chars().collect(), field.span))
        });
        let rows = rows.collect::<Option<Vec<_>>>();
        if rows.is_none() && !types::is_unknown(&expr.ty) {
            let error = Diagnostic::error("`places` needs texts that are written out in the rules");
            self.report(error.at(expr.span).hint(r#"as in `places(("XXX", "X.X"), "X")`"#));
        }
        rows
    }

    /// Looks through the names of functions without parameters.
    fn written_out<'e>(&'e self, expr: &'e Expr) -> &'e Expr {
        let routines = &self.definitions.routines;
        let definition = |expr: &&'e Expr| match &expr.kind {
            ExprKind::Call(id, arguments)
                if arguments.is_empty()
                    && let Some(Body::Value(body)) = &routines[*id].body =>
            {
                Some(body)
            }
            _ => None,
        };
        std::iter::successors(Some(expr), definition)
            .take(routines.len() + 1)
            .last()
            .unwrap_or(expr)
    }
}
