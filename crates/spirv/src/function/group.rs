//! Barriers, reductions, scans and copies, over a work-group or a sub-group.

use spirv::{GroupOperation, Op, StorageClass};

use super::Translator;
use crate::error::{Problem, Result, require};
use crate::ir::{Builder, Class, Kind, Ty, Value};
use ursa_ir::intrinsics::{Combiner, Element, Intrinsic, RangeQuery, Scan, Scope, SubGroupQuery};

/// How a reduction or scan combines values, and the class of those values.
pub(super) fn combiner(op: Op) -> Option<(Combiner, Class)> {
    use Op::*;
    Some(match op {
        GroupIAdd | GroupNonUniformIAdd => (Combiner::Add, Class::Int),
        GroupIMulKHR | GroupNonUniformIMul => (Combiner::Mul, Class::Int),
        GroupSMin | GroupNonUniformSMin => (Combiner::SMin, Class::Int),
        GroupSMax | GroupNonUniformSMax => (Combiner::SMax, Class::Int),
        GroupUMin | GroupNonUniformUMin => (Combiner::UMin, Class::Int),
        GroupUMax | GroupNonUniformUMax => (Combiner::UMax, Class::Int),
        GroupBitwiseAndKHR | GroupNonUniformBitwiseAnd => (Combiner::And, Class::Int),
        GroupBitwiseOrKHR | GroupNonUniformBitwiseOr => (Combiner::Or, Class::Int),
        GroupBitwiseXorKHR | GroupNonUniformBitwiseXor => (Combiner::Xor, Class::Int),
        GroupLogicalAndKHR | GroupNonUniformLogicalAnd => (Combiner::And, Class::Bool),
        GroupLogicalOrKHR | GroupNonUniformLogicalOr => (Combiner::Or, Class::Bool),
        GroupLogicalXorKHR | GroupNonUniformLogicalXor => (Combiner::Xor, Class::Bool),
        GroupFAdd | GroupNonUniformFAdd => (Combiner::FAdd, Class::Float),
        GroupFMulKHR | GroupNonUniformFMul => (Combiner::FMul, Class::Float),
        GroupFMin | GroupNonUniformFMin => (Combiner::FMin, Class::Float),
        GroupFMax | GroupNonUniformFMax => (Combiner::FMax, Class::Float),
        _ => return None,
    })
}

/// Calls a collective on each component of `value`, followed by `extra` arguments.
pub(super) fn collective<'m>(
    ir: &mut Builder,
    intrinsic: impl Fn(Element) -> Intrinsic,
    value: Value<'m>,
    extra: &[Value<'m>],
) -> Result<Value<'m>> {
    let own = value.ty.scalar();
    let (element, carrier, there, back) = match own.kind {
        Kind::Bool => (Element::I8, Ty::I8, "zext", "trunc"),
        Kind::Pointer(_) => (Element::I64, Ty::I64, "ptrtoint", "inttoptr"),
        Kind::Int(8) => (Element::I8, own, "", ""),
        Kind::Int(16) => (Element::I16, own, "", ""),
        Kind::Int(32) => (Element::I32, own, "", ""),
        Kind::Int(64) => (Element::I64, own, "", ""),
        Kind::Float(16) => (Element::Half, own, "", ""),
        Kind::Float(32) => (Element::Float, own, "", ""),
        Kind::Float(64) => (Element::Double, own, "", ""),
        _ => return Err(value.ty.mismatch("a scalar or vector")),
    };
    Ok(ir.map(value, |ir, component| {
        let arguments = [&[ir.cast(there, component, carrier)], extra].concat();
        let result = ir.intrinsic(carrier, intrinsic(element), &arguments);
        ir.cast(back, result, own)
    }))
}

fn combine_two<'m>(ir: &mut Builder, combiner: Combiner, a: Value, b: Value) -> Value<'m> {
    use Combiner::*;
    match combiner {
        SMin | SMax | UMin | UMax => ir.llvm(combiner.name(), &[a, b]),
        FMin => ir.llvm("minnum", &[a, b]),
        FMax => ir.llvm("maxnum", &[a, b]),
        Add | Mul | And | Or | Xor | FAdd | FMul => ir.binary(combiner, a, b),
    }
}

impl<'m> Translator<'_, 'm> {
    pub(super) fn execution_scope(&mut self) -> Result<Scope> {
        let scope = self.setting()?;
        let scope = scope.ok_or(Problem::Invalid("the execution scope is not a constant"))?;
        match spirv::Scope::from_u32(scope as u32) {
            Some(spirv::Scope::Workgroup) => Ok(Scope::Group),
            Some(spirv::Scope::Subgroup) => Ok(Scope::SubGroup),
            Some(scope) => Err(Problem::Unsupported(format!("execution scope {scope:?}"))),
            None => Err(Problem::Invalid("the execution scope is unknown")),
        }
    }

    pub(super) fn control_barrier(&mut self, _: Op) -> Result<()> {
        let scope = self.execution_scope()?;
        self.fence(false)?;
        self.ir.intrinsic(Ty::VOID, Intrinsic::Barrier(scope), &[]);
        Ok(())
    }

    pub(super) fn vote(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        let all = matches!(op, Op::GroupAll | Op::GroupNonUniformAll);
        let (scope, predicate) = (self.execution_scope()?, self.operand_of(Ty::BOOL)?);
        Ok(match scope {
            Scope::SubGroup if all => self.in_all_lanes(predicate),
            Scope::SubGroup => {
                let votes = self.lanes_where(predicate);
                self.ir.test("ne", votes, 0)
            }
            Scope::Group => {
                let combiner = if all { Combiner::And } else { Combiner::Or };
                let reduce =
                    |element| Intrinsic::Collective(scope, Scan::Reduce, combiner, element);
                collective(&mut self.ir, reduce, predicate, &[])?
            }
        })
    }

    pub(super) fn group_broadcast(&mut self, _: Op, _: Ty) -> Result<Value<'m>> {
        let (scope, value) = (self.execution_scope()?, self.operand()?);
        if scope == Scope::SubGroup {
            let lane = self.count(Ty::I32)?;
            return self.read_lane(value, lane);
        }
        let id = self.operand_in(Class::Int)?;
        require(id.ty.lanes <= 3, "a local id has at most three dimensions")?;
        let id = self.ir.resize("zext", id, Ty::I64);
        let point = self.ir.components(id);
        let linear = self.linear_id(&point, RangeQuery::LocalSize);
        collective(&mut self.ir, Intrinsic::Broadcast, value, &[linear])
    }

    /// `None` stands for a reduction over clusters.
    pub(super) fn scan(&mut self) -> Result<Option<Scan>> {
        match self
            .operands
            .enumerant(GroupOperation::from_u32, "group operation")?
        {
            GroupOperation::Reduce => Ok(Some(Scan::Reduce)),
            GroupOperation::InclusiveScan => Ok(Some(Scan::Inclusive)),
            GroupOperation::ExclusiveScan => Ok(Some(Scan::Exclusive)),
            GroupOperation::ClusteredReduce => Ok(None),
            other => Err(Problem::Unsupported(format!("group operation {other:?}"))),
        }
    }

    pub(super) fn combine(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        let (combiner, class) = combiner(op).ok_or(Problem::UnsupportedInstruction)?;
        let (scope, scan) = (self.execution_scope()?, self.scan()?);
        let value = self.operand_in(class)?;
        let Some(scan) = scan else {
            require(scope == Scope::SubGroup, "only a sub-group has clusters")?;
            return self.reduce_cluster(combiner, value);
        };
        let intrinsic = |element| Intrinsic::Collective(scope, scan, combiner, element);
        collective(&mut self.ir, intrinsic, value, &[])
    }

    /// The next operand, a constant power of two. No sub-group is larger than 64.
    pub(super) fn cluster_size(&mut self) -> Result<u64> {
        let size = self.setting()?.filter(|size| size.is_power_of_two());
        let size = size.ok_or(Problem::Invalid(
            "the cluster size is not a constant power of two",
        ))?;
        Ok(size.min(64))
    }

    /// Every lane walks its cluster in the same order, and skips the inactive lanes.
    fn reduce_cluster(&mut self, combiner: Combiner, value: Value<'m>) -> Result<Value<'m>> {
        let size = self.cluster_size()?;
        let own = self.sub_group(SubGroupQuery::LocalId);
        let first = self.ir.with_constant("and", own, !(size - 1));
        let active = self.lanes_where(Value::ones(Ty::BOOL));
        let (mut total, mut started) = (value, Value::zero(Ty::BOOL));
        for step in 0..size {
            let lane = self.ir.with_constant("add", first, step);
            let (next, counts) = (self.read_lane(value, lane)?, self.bit_of(active, lane));
            let combined = combine_two(&mut self.ir, combiner, total, next);
            let updated = self.ir.select(started, combined, next);
            total = self.ir.select(counts, updated, total);
            started = self.ir.binary("or", started, counts);
        }
        Ok(total)
    }

    /// The work-items share out the elements and copy them at once; the wait is a barrier.
    pub(super) fn async_copy(&mut self, _: Op, _: Ty) -> Result<Value<'m>> {
        let scope = self.execution_scope()?;
        let ((to, element, _), (from, source, _)) = (self.pointer()?, self.pointer()?);
        source.expect(element.expect_that(element.is_number(), "a pointer to numbers")?)?;
        let (count, stride) = (self.count(Ty::I64)?, self.count(Ty::I64)?);
        let event = self.operand_of(Ty::of(Kind::Event))?;
        let gathers = self.index.types.pointer(to.ty)?.class == StorageClass::Workgroup;
        let one = Value::i64(1);
        let (to_stride, from_stride) = if gathers {
            (one, stride)
        } else {
            (stride, one)
        };
        let [item, items] = self.place_in(scope);
        let name = define_copy(&mut self.ir, element);
        let arguments = [to, to_stride, from, from_stride, item, items, count];
        self.ir.call(Ty::VOID, name, &arguments);
        Ok(event)
    }

    /// This work-item's number in its scope, and how many there are.
    fn place_in(&mut self, scope: Scope) -> [Value<'m>; 2] {
        if scope == Scope::SubGroup {
            return [SubGroupQuery::LocalId, SubGroupQuery::Size].map(|query| {
                let narrow = self.sub_group(query);
                self.ir.resize("zext", narrow, Ty::I64)
            });
        }
        let [x, y, z] = [0, 1, 2].map(|dimension| self.range(RangeQuery::LocalSize, dimension));
        let plane = self.ir.binary("mul", x, y);
        let item = self.ir.intrinsic(Ty::I64, Intrinsic::LocalLinearId, &[]);
        [item, self.ir.binary("mul", plane, z)]
    }

    pub(super) fn wait_events(&mut self, _: Op) -> Result<()> {
        let scope = self.execution_scope()?;
        let (_count, _events) = (self.setting()?, self.operand_in(Class::Pointer)?);
        self.ir.intrinsic(Ty::VOID, Intrinsic::Barrier(scope), &[]);
        Ok(())
    }
}

/// Defines the loop that copies every `step`th element from `first` on, and gives its name.
fn define_copy(ir: &mut Builder, element: Ty) -> String {
    // A vector of three is copied as one of four.
    let ty = element.with_lanes(element.lanes.next_power_of_two());
    let (name, align) = (format!("@ursa.fn.copy.{}", ty.suffix()), ty.scalar().size());
    ir.declare(format_args!(
        "define internal void {name}(ptr %to, i64 %to.stride, ptr %from, i64 %from.stride, \
         i64 %first, i64 %step, i64 %count) nounwind {{
entry:
  br label %test
test:
  %index = phi i64 [%first, %entry], [%next, %copy]
  %more = icmp ult i64 %index, %count
  br i1 %more, label %copy, label %done
copy:
  %from.index = mul i64 %index, %from.stride
  %from.place = getelementptr inbounds {ty}, ptr %from, i64 %from.index
  %element = load {ty}, ptr %from.place, align {align}
  %to.index = mul i64 %index, %to.stride
  %to.place = getelementptr inbounds {ty}, ptr %to, i64 %to.index
  store {ty} %element, ptr %to.place, align {align}
  %next = add nuw i64 %index, %step
  br label %test
done:
  ret void
}}"
    ));
    name
}
