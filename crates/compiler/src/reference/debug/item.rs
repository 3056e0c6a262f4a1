//! The variables that have no fixed address: the work-item's ids, and those in local memory.
//!
//! Each is added to the frames that should see it, as a local variable. So it is right on any thread
//! and in any work-item's stack, and a breakpoint's condition reads it without running code.

use std::collections::{BTreeSet, HashMap, HashSet};

use ursa_ir::debug::{LOCAL_VARIABLES, is_users_file};
use ursa_ir::intrinsics::{Intrinsic, RangeQuery, SubGroupQuery};
use ursa_ir::{Type, Value, Writer, emit, list};

use super::function::Function;
use super::nodes::{Nodes, unquoted};

const NAME: &str = "ursa_item";
const IDS: [(&str, RangeQuery); 3] = [
    ("global_id", RangeQuery::GlobalId),
    ("local_id", RangeQuery::LocalId),
    ("group_id", RangeQuery::GroupId),
];
const SUB_GROUP_IDS: [(&str, SubGroupQuery); 2] = [
    ("sub_group_id", SubGroupQuery::Id),
    ("sub_group_local_id", SubGroupQuery::LocalId),
];
const WORDS: usize = 3 * IDS.len() + SUB_GROUP_IDS.len();

pub const DECLARATIONS: &str = "declare void @ursa.debug.item(ptr)
declare void @ursa.debug.local(ptr, i64)
";

/// The first writes the ids, and the second the address of an offset in local memory.
pub fn definitions() -> String {
    let ir = Writer::default();
    let store = |value: Value, place: Value| emit!(ir, Type::VOID, "store {value}, {place}");
    ir.define(
        "",
        "ursa.debug.item",
        &[Type::POINTER],
        "nounwind",
        |given| {
            let id =
                |query, d| ir.intrinsic(Intrinsic::Range(query), &[Value::splat(Type::UINT, d)]);
            let ids = IDS
                .into_iter()
                .flat_map(|(_, query)| [0, 1, 2].map(|d| id(query, d)));
            let ask =
                |(_, query)| ir.cast(ir.intrinsic(Intrinsic::SubGroup(query), &[]), Type::ULONG);
            for (word, value) in (0..).zip(ids.chain(SUB_GROUP_IDS.map(ask))) {
                store(value, ir.offset(given[0], Value::ulong(8 * word)));
            }
            Value::VOID
        },
    );
    let parameters = [Type::POINTER, Type::ULONG];
    ir.define("", "ursa.debug.local", &parameters, "nounwind", |given| {
        let base = ir.intrinsic(Intrinsic::LocalBase, &[]);
        store(ir.offset(base, given[1]), given[0])
    });
    ir.finish()
}

struct Local<'t> {
    /// Its `DIGlobalVariable`.
    variable: &'t str,
    /// `i64 OFFSET`.
    offset: &'t str,
}

pub struct Additions<'t> {
    item_type: String,
    /// By the subprogram that they are declared in, if any.
    locals: HashMap<Option<&'t str>, Vec<Local<'t>>>,
    /// The node of each added variable, by its text.
    variables: HashMap<String, String>,
}

impl<'t> Additions<'t> {
    pub fn new(nodes: &mut Nodes<'t>) -> Self {
        let (mut locals, mut moved) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for entry in nodes.parts(&format!("!{LOCAL_VARIABLES}")) {
            if let [expression, offset] = nodes.parts(entry).collect::<Vec<_>>()[..]
                && let Some(variable) = nodes.field(expression, "var")
            {
                let subprogram = nodes.subprogram(variable);
                (locals.entry(subprogram).or_default()).push(Local { variable, offset });
                moved.insert(expression);
            }
        }
        // Or each would be hidden by a twin that has no place.
        for unit in nodes.all("DICompileUnit") {
            if let Some(globals) = nodes.field(unit, "globals") {
                let kept = Vec::from_iter(nodes.parts(globals).filter(|it| !moved.contains(it)));
                nodes.replace(globals, format!("!{{{}}}", list(kept)));
            }
        }
        Self {
            item_type: item_type(nodes),
            locals,
            variables: HashMap::new(),
        }
    }

    /// Adds them to the function, and to each call of the user's code that was inlined into it.
    pub fn declare(&mut self, function: &mut Function<'t>, nodes: &mut Nodes<'t>) {
        let frames = users_frames(function, nodes);
        if frames.is_empty() {
            return;
        }
        let item = function.slot(&format!("[{WORDS} x i64]"));
        function.prologue += &format!("call void @ursa.debug.item(ptr {item})\n");
        for (subprogram, call) in frames {
            let call = call.map_or(String::new(), |call| format!(", inlinedAt: {call}"));
            let mut record = |nodes: &mut Nodes, slot: &str, steps, scope: &str, fields: String| {
                let text = format!("!DILocalVariable({fields}, scope: {scope})");
                let variable = (self.variables.entry(text)).or_insert_with_key(|it| nodes.add(it));
                let location = nodes.add(format!("!DILocation(line: 0, scope: {scope}{call})"));
                format!(
                    "#dbg_declare(ptr {slot}, {variable}, !DIExpression({steps}), {location})\n"
                )
            };
            let fields = format!("name: \"{NAME}\", type: {}", self.item_type);
            function.prologue += &record(nodes, &item, "", subprogram, fields);
            for owner in [Some(subprogram), None] {
                for Local { variable, offset } in self.locals.get(&owner).into_iter().flatten() {
                    let slot = function.slot("ptr");
                    let scope = owner.and(nodes.field(variable, "scope"));
                    let field = |key| Some(format!("{key}: {}", nodes.field(variable, key)?));
                    let fields = ["name", "file", "line", "type"].map(field);
                    let fields = list(fields.iter().flatten()).to_string();
                    function.prologue +=
                        &format!("call void @ursa.debug.local(ptr {slot}, {offset})\n");
                    function.prologue += &record(
                        nodes,
                        &slot,
                        "DW_OP_deref",
                        scope.unwrap_or(subprogram),
                        fields,
                    );
                }
            }
        }
    }
}

/// Each subprogram of the user's that has code in the function, and where it was inlined.
fn users_frames<'t>(
    function: &Function<'t>,
    nodes: &Nodes<'t>,
) -> BTreeSet<(&'t str, Option<&'t str>)> {
    let (mut seen, mut frames) = (HashSet::new(), BTreeSet::new());
    for line in &function.body {
        let mut next = line.location();
        while let Some(location) = next.filter(|&it| seen.insert(it)) {
            next = nodes.field(location, "inlinedAt");
            let subprogram = nodes.subprogram(location);
            frames.extend(subprogram.map(|subprogram| (subprogram, next)));
        }
    }
    frames.retain(|(subprogram, _)| {
        let file = nodes.field(subprogram, "file");
        let path = file.and_then(|file| nodes.field(file, "filename"));
        path.is_none_or(|path| is_users_file(&String::from_utf8_lossy(&unquoted(path))))
    });
    frames
}

fn item_type(nodes: &mut Nodes) -> String {
    let word =
        nodes.add("!DIBasicType(name: \"unsigned long\", size: 64, encoding: DW_ATE_unsigned)");
    let triple = nodes.add(format_args!(
        "!DICompositeType(tag: DW_TAG_array_type, baseType: {word}, size: 192, \
         elements: !{{!DISubrange(count: 3)}})"
    ));
    let ids = IDS.map(|(name, _)| (name, &triple, 192));
    let sub_group_ids = SUB_GROUP_IDS.map(|(name, _)| (name, &word, 64));
    let mut end = 0;
    let member = |(name, ty, size)| {
        end += size;
        format!(
            "!DIDerivedType(tag: DW_TAG_member, name: \"{name}\", baseType: {ty}, size: {size}, \
             offset: {})",
            end - size
        )
    };
    let members = Vec::from_iter(ids.into_iter().chain(sub_group_ids).map(member));
    nodes.add(format_args!(
        "!DICompositeType(tag: DW_TAG_structure_type, size: {end}, elements: !{{{}}})",
        list(&members)
    ))
}
