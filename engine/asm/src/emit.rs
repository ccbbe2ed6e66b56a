//! A [`Unit`] as a WebAssembly module. Entries are exported under their numbers.

use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, DataSection, EntityType, ExportKind, ExportSection,
    FunctionSection, ImportSection, InstructionSink, MemArg, MemorySection, MemoryType, Module,
    TypeSection, ValType,
};

use crate::ir::{
    Binary, Block, Callee, Function, Local, MATCHED_BYTES, Op, Place, Pure, Statement, Unary, Unit,
};

const IMPORTS: u32 = 2;

pub fn emit(unit: &Unit) -> Vec<u8> {
    let (mut types, mut imports) = (TypeSection::new(), ImportSection::new());
    for (index, (name, results)) in [("event", 0), ("draw", 1)].into_iter().enumerate() {
        types.ty().function([ValType::I64], vec![ValType::I64; results]);
        imports.import("host", name, EntityType::Function(index as u32));
    }
    let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
    for (index, function) in (IMPORTS..).zip(&unit.functions) {
        types.ty().function(
            vec![ValType::I64; function.parameters as usize],
            vec![ValType::I64; function.results.len()],
        );
        functions.function(index);
        code.function(&body(function, unit.stack_base));
    }
    let pages = u64::from((unit.stack_base + unit.stack_bytes + MATCHED_BYTES).div_ceil(1 << 16));
    let mut memories = MemorySection::new();
    memories.memory(MemoryType {
        minimum: pages,
        maximum: Some(pages),
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    let mut exports = ExportSection::new();
    exports.export("memory", ExportKind::Memory, 0);
    for (number, function) in unit.entries.iter().enumerate() {
        exports.export(&number.to_string(), ExportKind::Func, IMPORTS + function);
    }
    let mut data = DataSection::new();
    for (offset, bytes) in &unit.data {
        data.active(0, &ConstExpr::i32_const(*offset as i32), bytes.iter().copied());
    }
    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions).section(&memories);
    module.section(&exports).section(&code).section(&data);
    module.finish()
}

fn body(function: &Function, stack_base: u32) -> wasm_encoder::Function {
    let mut bytes = Vec::new();
    let slots =
        (0..function.locals).map(|local| (local < function.parameters).then_some(local)).collect();
    let mut writer = Writer {
        code: InstructionSink::new(&mut bytes),
        slots,
        used: function.parameters,
        stack_base,
    };
    writer.block(&function.body, 0);
    function.results.iter().for_each(|result| writer.operand(*result));
    writer.code.end();
    let mut body = wasm_encoder::Function::new([(writer.used - function.parameters, ValType::I64)]);
    body.raw(bytes);
    body
}

struct Writer<'a> {
    code: InstructionSink<'a>,
    /// Only the locals that are left after pruning get a slot.
    slots: Vec<Option<u32>>,
    used: u32,
    stack_base: u32,
}

impl Writer<'_> {
    fn slot(&mut self, local: Local) -> u32 {
        *self.slots[local as usize].get_or_insert_with(|| {
            self.used += 1;
            self.used - 1
        })
    }

    fn operand(&mut self, op: Op) {
        match op {
            Op::Const(value) => self.code.i64_const(value),
            Op::Local(local) => {
                let slot = self.slot(local);
                self.code.local_get(slot)
            }
        };
    }

    fn set(&mut self, local: Local) {
        let slot = self.slot(local);
        self.code.local_set(slot);
    }

    fn condition(&mut self, op: Op) {
        self.operand(op);
        self.code.i64_const(0).i64_ne();
    }

    fn address(&mut self, place: Place) -> MemArg {
        self.operand(place.address);
        self.code.i32_wrap_i64();
        MemArg {
            offset: place.offset.into(),
            align: 0,
            target: wasm_encoder::MemArgTarget::Memory(0),
            ordering: None,
        }
    }

    fn pointer(&mut self, place: Place) {
        self.address(place);
        self.code.i32_const(place.offset as i32).i32_add();
    }

    /// `exit` is the depth of the label that leaves the innermost loop.
    fn block(&mut self, block: &Block, exit: u32) {
        crate::with_stack(|| block.iter().for_each(|statement| self.statement(statement, exit)));
    }

    fn statement(&mut self, statement: &Statement, exit: u32) {
        match statement {
            Statement::Set(local, pure) => {
                self.pure(*pure);
                self.set(*local);
            }
            Statement::Assign(local, value) => {
                self.operand(*value);
                self.set(*local);
            }
            Statement::Store { place, bytes, value } => {
                let at = self.address(*place);
                self.operand(*value);
                match bytes {
                    1 => self.code.i64_store8(at),
                    2 => self.code.i64_store16(at),
                    4 => self.code.i64_store32(at),
                    _ => self.code.i64_store(at),
                };
            }
            // The bulk instructions call into the runtime, which only pays for many words.
            Statement::Copy { to, from, bytes } if *bytes <= 256 => {
                for offset in (0..*bytes).step_by(8) {
                    let (to, from) =
                        (self.address(to.plus(offset)), self.address(from.plus(offset)));
                    self.code.i64_load(from).i64_store(to);
                }
            }
            Statement::Clear { place, bytes } if *bytes <= 256 => {
                for offset in (0..*bytes).step_by(8) {
                    let at = self.address(place.plus(offset));
                    self.code.i64_const(0).i64_store(at);
                }
            }
            Statement::Copy { to, from, bytes } => {
                self.pointer(*to);
                self.pointer(*from);
                self.code.i32_const(*bytes as i32).memory_copy(0, 0);
            }
            Statement::Clear { place, bytes } => {
                self.pointer(*place);
                self.code.i32_const(0).i32_const(*bytes as i32).memory_fill(0);
            }
            Statement::If(condition, then, otherwise)
                if matches!((&then[..], &otherwise[..]), ([Statement::Break], [])) =>
            {
                self.condition(*condition);
                self.code.br_if(exit);
            }
            Statement::If(condition, then, otherwise) => {
                self.condition(*condition);
                self.code.if_(BlockType::Empty);
                self.block(then, exit + 1);
                if !otherwise.is_empty() {
                    self.code.else_();
                    self.block(otherwise, exit + 1);
                }
                self.code.end();
            }
            Statement::Loop(body) => {
                self.code.block(BlockType::Empty).loop_(BlockType::Empty);
                self.block(body, 1);
                self.code.br(0).end().end();
            }
            Statement::Break => drop(self.code.br(exit)),
            Statement::Call { callee, arguments, results, .. } => {
                arguments.iter().for_each(|argument| self.operand(*argument));
                self.code.call(match callee {
                    Callee::Event => 0,
                    Callee::Draw => 1,
                    Callee::Function(index) => IMPORTS + index,
                });
                results.iter().rev().for_each(|result| self.set(*result));
            }
            Statement::Trap => drop(self.code.unreachable()),
            Statement::Update(_) => unreachable!("updates are placed when their scope closes"),
        }
    }

    fn pure(&mut self, pure: Pure) {
        match pure {
            Pure::Read(local) => self.operand(Op::Local(local)),
            Pure::StackBase => self.operand(Op::Const(self.stack_base.into())),
            Pure::Unary(operation, a) => {
                self.operand(a);
                match operation {
                    Unary::CountOnes => self.code.i64_popcnt(),
                    Unary::TrailingZeros => self.code.i64_ctz(),
                    Unary::LeadingZeros => self.code.i64_clz(),
                };
            }
            Pure::Binary(operation, a, b) => {
                self.operand(a);
                self.operand(b);
                self.binary(operation);
            }
            Pure::Within(a, (low, high)) => {
                self.operand(a);
                self.code
                    .i64_const(low)
                    .i64_sub()
                    .i64_const(high.wrapping_sub(low))
                    .i64_le_u()
                    .i64_extend_i32_u();
            }
            Pure::Select(condition, a, b) => {
                self.operand(a);
                self.operand(b);
                self.condition(condition);
                self.code.select();
            }
            Pure::Matching(load, byte) => {
                let at = self.address(load.place);
                self.code.v128_load(at);
                self.operand(byte);
                self.code
                    .i32_wrap_i64()
                    .i8x16_splat()
                    .i8x16_eq()
                    .i8x16_bitmask()
                    .i64_extend_i32_u();
            }
            Pure::Load(load) => {
                let at = self.address(load.place);
                match load.bytes {
                    1 => self.code.i64_load8_u(at),
                    2 => self.code.i64_load16_u(at),
                    4 => self.code.i64_load32_u(at),
                    _ => self.code.i64_load(at),
                };
            }
        }
    }

    fn binary(&mut self, operation: Binary) {
        let code = &mut self.code;
        match operation {
            Binary::Add => code.i64_add(),
            Binary::Sub => code.i64_sub(),
            Binary::Mul => code.i64_mul(),
            Binary::Div => code.i64_div_s(),
            Binary::Rem => code.i64_rem_s(),
            Binary::And => code.i64_and(),
            Binary::Or => code.i64_or(),
            Binary::Xor => code.i64_xor(),
            Binary::Shl => code.i64_shl(),
            Binary::Shr => code.i64_shr_u(),
            Binary::Eq => code.i64_eq().i64_extend_i32_u(),
            Binary::Ne => code.i64_ne().i64_extend_i32_u(),
            Binary::Lt => code.i64_lt_s().i64_extend_i32_u(),
            Binary::Le => code.i64_le_s().i64_extend_i32_u(),
        };
    }
}
