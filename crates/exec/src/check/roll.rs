//! Names the work-items of a launch.

use std::sync::Arc;

use super::Party;
use super::shadow::Numbering;
use crate::range::Geometry;

/// What it takes to name the work-items and the places of a launch, even after it has ended.
pub struct Roll {
    pub kernel: String,
    pub geometry: Geometry,
    pub numbering: Numbering,
    pub counts_by_groups: bool,
    pub lines: Arc<[String]>,
}

impl Roll {
    pub fn party(&self, item: u64, site: Option<usize>, deed: String) -> Party {
        let Geometry {
            global,
            local,
            offset,
            dims,
            ..
        } = self.geometry;
        let size = self.geometry.group_size();
        let group = self.geometry.group_id(item / size);
        let id = |d: usize| {
            let coordinate = |linear: u64, shape: [u64; 3]| {
                linear / shape[..d].iter().product::<u64>() % shape[d]
            };
            match self.counts_by_groups {
                true => {
                    group[d] * local[d]
                        + coordinate(item % size, self.geometry.local_size_of(group))
                }
                false => coordinate(item, global),
            }
        };
        let line = site.map(|site| &self.lines[site]);
        Party {
            global_id: (0..dims as usize).map(|d| offset[d] + id(d)).collect(),
            group_id: (0..dims as usize).map(|d| id(d) / local[d]).collect(),
            site: site.map_or(u32::MAX, |site| site as u32),
            line: line.filter(|line| !line.is_empty()).cloned(),
            deed,
        }
    }
}
