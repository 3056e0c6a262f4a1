//! The supported image formats, and where each keeps its channels.

use half::f16;

/// How a channel's bits stand for its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Encoding {
    UnsignedNormalized,
    SignedNormalized,
    Unsigned,
    Signed,
    Half,
    Float,
    /// Alpha is normalised, and the colours lie on sRGB's curve.
    Srgb,
}

/// Where a pixel keeps one of red, green, blue and alpha.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Channel {
    /// The position of its lowest bit in the pixel.
    pub position: u32,
    /// Zero if the format lacks the channel.
    pub mask: u32,
    /// The top bit of a signed channel, else zero.
    pub sign: u32,
    /// Zero also if the channel only repeats red.
    pub stored_mask: u32,
}

impl Channel {
    /// The integer that stands for 1.0.
    fn unit(self) -> f32 {
        (self.mask & !self.sign) as f32
    }

    pub fn reciprocal(self) -> f32 {
        self.unit().max(1.0).recip()
    }
}

#[derive(Debug, PartialEq, Eq)]
struct Order {
    code: u32,
    /// The element that holds each of red, green, blue and alpha, or `-`.
    elements: &'static [u8; 4],
}

const RGB: u32 = 0x10B4;
const INTENSITY: u32 = 0x10B8;
const LUMINANCE: u32 = 0x10B9;
const DEPTH: u32 = 0x10BD;
const SRGBA: u32 = 0x10C1;
const SBGRA: u32 = 0x10C2;
const UNORM_INT8: u32 = 0x10D2;

const ORDERS: [Order; 14] = [
    Order {
        code: 0x10B0,
        elements: b"0---",
    }, // R
    Order {
        code: 0x10B1,
        elements: b"---0",
    }, // A
    Order {
        code: 0x10B2,
        elements: b"01--",
    }, // RG
    Order {
        code: 0x10B3,
        elements: b"0--1",
    }, // RA
    Order {
        code: RGB,
        elements: b"210-",
    },
    Order {
        code: 0x10B5,
        elements: b"0123",
    }, // RGBA
    Order {
        code: 0x10B6,
        elements: b"2103",
    }, // BGRA
    Order {
        code: 0x10B7,
        elements: b"1230",
    }, // ARGB
    Order {
        code: INTENSITY,
        elements: b"0000",
    },
    Order {
        code: LUMINANCE,
        elements: b"000-",
    },
    Order {
        code: DEPTH,
        elements: b"0---",
    },
    Order {
        code: 0x10C3,
        elements: b"3210",
    }, // ABGR
    Order {
        code: SRGBA,
        elements: b"0123",
    },
    Order {
        code: SBGRA,
        elements: b"2103",
    },
];

#[derive(Debug, PartialEq, Eq)]
struct DataType {
    code: u32,
    encoding: Encoding,
    /// The width of each element, from the lowest up.
    widths: [u32; 4],
}

const fn plain(code: u32, encoding: Encoding, bits: u32) -> DataType {
    DataType {
        code,
        encoding,
        widths: [bits; 4],
    }
}

/// Three channels in one word.
const fn packed(code: u32, [blue, green, red]: [u32; 3]) -> DataType {
    DataType {
        code,
        encoding: Encoding::UnsignedNormalized,
        widths: [blue, green, red, 0],
    }
}

const DATA_TYPES: [DataType; 15] = [
    plain(0x10D0, Encoding::SignedNormalized, 8),
    plain(0x10D1, Encoding::SignedNormalized, 16),
    plain(UNORM_INT8, Encoding::UnsignedNormalized, 8),
    plain(0x10D3, Encoding::UnsignedNormalized, 16),
    packed(0x10D4, [5, 6, 5]),
    packed(0x10D5, [5, 5, 5]),
    packed(0x10D6, [10, 10, 10]),
    plain(0x10D7, Encoding::Signed, 8),
    plain(0x10D8, Encoding::Signed, 16),
    plain(0x10D9, Encoding::Signed, 32),
    plain(0x10DA, Encoding::Unsigned, 8),
    plain(0x10DB, Encoding::Unsigned, 16),
    plain(0x10DC, Encoding::Unsigned, 32),
    plain(0x10DD, Encoding::Half, 16),
    plain(0x10DE, Encoding::Float, 32),
];

/// A channel order and a data type that kernels can read and write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    order: &'static Order,
    data_type: &'static DataType,
}

impl Format {
    /// The format with OpenCL's `cl_channel_order` and `cl_channel_type` values, if it is supported.
    pub fn new(order: u32, data_type: u32) -> Option<Self> {
        Self::all().find(|format| (format.order(), format.data_type()) == (order, data_type))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let with_order = |order| {
            DATA_TYPES
                .iter()
                .map(move |data_type| Self { order, data_type })
        };
        ORDERS
            .iter()
            .flat_map(with_order)
            .filter(|format| format.is_valid())
    }

    /// The `cl_channel_order`.
    pub fn order(self) -> u32 {
        self.order.code
    }

    /// The `cl_channel_type`.
    pub fn data_type(self) -> u32 {
        self.data_type.code
    }

    pub fn pixel_bytes(self) -> usize {
        let elements = self
            .elements()
            .into_iter()
            .flatten()
            .max()
            .map_or(0, |last| last + 1);
        self.data_type.widths[..elements]
            .iter()
            .sum::<u32>()
            .div_ceil(8) as usize
    }

    /// The pixel of a fill colour: four floats, or four integers if the format holds integers.
    pub fn encode(self, mut color: [u32; 4]) -> Vec<u8> {
        if self.encoding() == Encoding::Srgb {
            for value in &mut color[..3] {
                *value = to_srgb(f32::from_bits(*value)).to_bits();
            }
        }
        let place = |(channel, value): (Channel, u32)| {
            let bits = self.encode_channel(channel, value) & channel.stored_mask;
            u128::from(bits) << channel.position
        };
        let pixel: u128 = self.channels().into_iter().zip(color).map(place).sum();
        pixel.to_le_bytes()[..self.pixel_bytes()].to_vec()
    }

    fn encode_channel(self, channel: Channel, value: u32) -> u32 {
        let float = f32::from_bits(value);
        let normalize =
            |low| (float.clamp(low, 1.0) * channel.unit()).round_ties_even() as i32 as u32;
        let highest = channel.mask & !channel.sign;
        match self.encoding() {
            Encoding::UnsignedNormalized | Encoding::Srgb => normalize(0.0),
            Encoding::SignedNormalized => normalize(-1.0),
            Encoding::Unsigned => value.min(highest),
            Encoding::Signed => (value as i32).clamp(!highest as i32, highest as i32) as u32,
            Encoding::Half => f16::from_f32(float).to_bits().into(),
            Encoding::Float => value,
        }
    }

    /// Whether OpenCL lets the order go with the data type.
    fn is_valid(self) -> bool {
        let (encoding, bits) = (self.encoding(), self.data_type.widths[0]);
        match self.order() {
            _ if self.is_packed() => self.order() == RGB,
            RGB => false,
            SRGBA | SBGRA => self.data_type() == UNORM_INT8,
            INTENSITY | LUMINANCE => !matches!(encoding, Encoding::Signed | Encoding::Unsigned),
            DEPTH => matches!(
                (encoding, bits),
                (Encoding::UnsignedNormalized, 16) | (Encoding::Float, _)
            ),
            _ => bits == 8 || self.order.elements.contains(&b'-') || self.order.elements == b"0123",
        }
    }

    fn is_packed(self) -> bool {
        self.data_type.widths[3] == 0
    }

    fn elements(self) -> [Option<usize>; 4] {
        self.order
            .elements
            .map(|digit| digit.checked_sub(b'0').map(usize::from))
    }

    /// The size of the units that a pixel is made of.
    pub(super) fn element_bytes(self) -> usize {
        if self.is_packed() {
            self.pixel_bytes()
        } else {
            self.data_type.widths[0] as usize / 8
        }
    }

    pub(super) fn encoding(self) -> Encoding {
        match self.order() {
            SRGBA | SBGRA => Encoding::Srgb,
            _ => self.data_type.encoding,
        }
    }

    pub(super) fn channels(self) -> [Channel; 4] {
        let (elements, widths) = (self.elements(), self.data_type.widths);
        let signed = matches!(
            self.encoding(),
            Encoding::Signed | Encoding::SignedNormalized
        );
        std::array::from_fn(|index| {
            let Some(element) = elements[index] else {
                return Channel::default();
            };
            let mask = u32::MAX >> (32 - widths[element]);
            let sign = u32::from(signed) << (widths[element] - 1);
            let repeats = elements[..index].contains(&Some(element));
            Channel {
                position: widths[..element].iter().sum(),
                mask,
                sign,
                stored_mask: if repeats { 0 } else { mask },
            }
        })
    }
}

fn to_srgb(linear: f32) -> f32 {
    match linear > 0.003_130_8 {
        true => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
        false => 12.92 * linear,
    }
}
