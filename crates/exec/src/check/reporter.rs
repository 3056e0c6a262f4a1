//! Turns what a session finds into faults, for the host.

use ursa_compiler::check::Sites;
use ursa_os::large_stack;

use super::bounds::Pointer;
use super::inspection::Inspection;
use super::rivals::Trace;
use super::shadow::Mark;
use super::{Fault, FaultKind, Host, Object, ObjectKind, Party, Rival};

pub struct Reporter<'a> {
    pub sites: &'a Sites,
    pub inspection: &'a Inspection,
    pub host: &'a dyn Host,
}

/// A work-item's access.
#[derive(Clone, Copy)]
pub struct Deed {
    pub item: u64,
    pub site: usize,
    pub pointer: Pointer,
}

impl Reporter<'_> {
    #[cold]
    pub fn access(&self, kind: FaultKind, deed: Deed, object: Option<Object>) {
        self.report(kind, deed.site, || Fault {
            object,
            ..self.fault(kind, deed)
        });
    }

    /// The later work-item is the culprit, whichever ran first, so that reports do not vary.
    #[cold]
    pub fn race(&self, deed: Deed, earlier: Mark, object: Object) {
        let item = self.inspection.roll.numbering.item(earlier).unwrap_or(0);
        let turned = earlier.site().map(|site| {
            let bytes = self.sites.all[site].bytes;
            let pointer = Pointer {
                bytes,
                ..deed.pointer
            };
            Deed {
                item,
                site,
                pointer,
            }
        });
        let (culprit, item, site, wrote) = match turned {
            Some(turned) if item > deed.item && turned.pointer.bytes > 0 => (
                turned,
                deed.item,
                Some(deed.site),
                self.sites.all[deed.site].writes,
            ),
            _ => (deed, item, earlier.site(), earlier.writes()),
        };
        let words = if wrote { "wrote there" } else { "read there" };
        self.report(FaultKind::Race, culprit.site, || Fault {
            object: Some(object),
            other: Some(self.party(item, site, words.into())),
            ..self.fault(FaultKind::Race, culprit)
        });
    }

    /// `other` is an item of the same group, which waits elsewhere or not at all.
    #[cold]
    pub fn barrier(&self, item: u64, site: usize, other: u64, elsewhere: Option<usize>) {
        let words = elsewhere.map_or("has returned", |_| "waits at another");
        self.report(FaultKind::DivergentBarrier, site, || Fault {
            kind: FaultKind::DivergentBarrier,
            culprit: self.party(item, Some(site), "waits at a barrier".into()),
            address: None,
            object: None,
            other: Some(self.party(other, elsewhere, words.into())),
            rival: None,
        });
    }

    #[cold]
    pub fn launch_race(&self, deed: Deed, rival: &Trace, earlier: Mark, object: Object) {
        let (launch, kind) = (&rival.launch, FaultKind::LaunchRace);
        let item = launch.numbering.item(earlier).unwrap_or(0);
        let words = if earlier.writes() {
            "wrote there"
        } else {
            "read there"
        };
        self.report(kind, deed.site, || Fault {
            object: Some(object),
            other: Some(launch.party(item, earlier.site(), words.into())),
            rival: Some(Rival {
                kernel: launch.kernel.clone(),
                turn: rival.turn.number,
            }),
            ..self.fault(kind, deed)
        });
    }

    /// An atomic computes with bytes that are unset.
    #[cold]
    pub fn unset_operand(&self, deed: Deed, object: Object) {
        let (kind, words) = (
            unset_kind(object),
            format!("updates {} bytes", deed.pointer.bytes),
        );
        self.report(kind, deed.site, || Fault {
            culprit: self.party(deed.item, Some(deed.site), words),
            object: Some(object),
            ..self.fault(kind, deed)
        });
    }

    /// An item uses at `site` the unset value that came from `source`. Only its first use is told.
    #[cold]
    pub fn unset_value(&self, item: u64, site: usize, source: usize, object: Object) {
        let (kind, read) = (unset_kind(object), &self.sites.all[source]);
        let is_elsewhere = read.reads && read.line != self.sites.all[site].line;
        self.report(kind, source, || Fault {
            kind,
            culprit: self.party(item, Some(site), "uses an unset value".into()),
            address: None,
            object: Some(object),
            other: is_elsewhere.then(|| self.party(item, Some(source), "read it".into())),
            rival: None,
        });
    }

    fn fault(&self, kind: FaultKind, deed: Deed) -> Fault {
        let writes = self.sites.all[deed.site].writes;
        let verb = if writes { "writes" } else { "reads" };
        let words = format!("{verb} {} bytes", deed.pointer.bytes);
        Fault {
            kind,
            culprit: self.party(deed.item, Some(deed.site), words),
            address: Some(deed.pointer.address),
            object: None,
            other: None,
            rival: None,
        }
    }

    fn report(&self, kind: FaultKind, site: usize, fault: impl FnOnce() -> Fault) {
        if self.inspection.is_news(kind, site) {
            let tell = || self.host.report(&fault());
            // A work-item's stack is small, and the host may have a long name to demangle.
            match large_stack() {
                Ok(stack) => corosensei::on_stack(stack, tell),
                Err(_) => tell(),
            }
            crate::load::debugger::stop_in_kernel();
        }
    }

    fn party(&self, item: u64, site: Option<usize>, deed: String) -> Party {
        self.inspection.roll.party(item, site, deed)
    }
}

fn unset_kind(object: Object) -> FaultKind {
    match object.kind {
        ObjectKind::Private => FaultKind::UnsetPrivate,
        ObjectKind::Local => FaultKind::UnsetLocal,
        _ => FaultKind::UnsetGlobal,
    }
}
