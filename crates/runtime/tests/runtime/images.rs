use std::sync::Arc;

use ursa_runtime::{
    Access, Command, Error, HostData, Image, ImageFormat, ImageKind, ImageLayout, Result,
};

use crate::rig::Rig;

/// Two unsigned bytes.
fn format() -> ImageFormat {
    ImageFormat::new(0x10B2, 0x10DA).unwrap()
}

fn layout(kind: ImageKind) -> ImageLayout {
    ImageLayout {
        kind,
        width: 2,
        height: 3,
        depth: 4,
        layers: 5,
        row_pitch: 0,
        slice_pitch: 0,
    }
}

fn image(rig: &Rig, layout: ImageLayout) -> Result<Arc<Image>> {
    let data: Vec<u8> = (0..=255).collect();
    // SAFETY: no valid layout in these tests takes more than 256 bytes.
    unsafe {
        Image::new(
            &rig.context,
            Access::ReadWrite,
            format(),
            layout,
            HostData::Copy(data.as_ptr()),
        )
    }
}

#[test]
fn each_kind_takes_its_own_coordinates_and_pitches() {
    let rig = Rig::new(1);
    let cases = [
        (ImageKind::D1, [2, 1, 1], 2),
        (ImageKind::D1Array, [2, 5, 1], 2 + 4 * 40),
        (ImageKind::D2, [2, 3, 1], 2 + 2 * 10),
        (ImageKind::D2Array, [2, 3, 5], 2 + 2 * 10 + 4 * 40),
        (ImageKind::D3, [2, 3, 4], 2 + 2 * 10 + 3 * 40),
    ];
    for (kind, region, last_pixel) in cases {
        let image = image(
            &rig,
            ImageLayout {
                row_pitch: 10,
                slice_pitch: 40,
                ..layout(kind)
            },
        )
        .unwrap();
        assert_eq!(
            (image.layout().region(), image.layout().row_pitch),
            (region, 4)
        );
        let corner = image.span(region.map(|side| side - 1), [1; 3]).unwrap();
        assert_eq!(rig.read(corner), [last_pixel, last_pixel + 1], "{kind:?}");
        assert!(matches!(
            image.span([0, 0, 1], region),
            Err(Error::OutOfBounds(_))
        ));
    }
}

#[test]
fn an_image_over_a_buffer_shares_its_bytes() {
    let rig = Rig::new(1);
    let buffer = rig.buffer(&[0; 18]);
    let over = |row_pitch| {
        Image::over_buffer(
            &buffer,
            Access::ReadWrite,
            format(),
            ImageLayout {
                row_pitch,
                ..layout(ImageKind::D2)
            },
        )
    };
    assert!(matches!(over(8), Err(Error::InvalidImageSize(_))));
    let image = over(6).unwrap();
    rig.run(Command::fill_image(
        &image,
        [1, 1, 0],
        [1, 2, 1],
        [7, 300, 0, 0],
    ));
    let expected = [0, 0, 0, 0, 0, 0, 0, 0, 7, 255, 0, 0, 0, 0, 7, 255, 0, 0];
    assert_eq!(rig.read(buffer.span(0, 18).unwrap()), expected);
    assert_eq!(
        image.map([1, 1, 0], [1; 3]).unwrap().addr(),
        buffer.address().addr() + 8
    );
}

#[test]
fn bad_shapes_are_refused() {
    let (rig, good) = (Rig::new(1), layout(ImageKind::D3));
    for bad in [
        ImageLayout { depth: 0, ..good },
        ImageLayout {
            width: usize::MAX,
            ..good
        },
    ] {
        assert!(matches!(image(&rig, bad), Err(Error::InvalidImageSize(_))));
    }
    for (row_pitch, slice_pitch) in [(2, 0), (5, 0), (4, 10)] {
        let bad = ImageLayout {
            row_pitch,
            slice_pitch,
            ..good
        };
        assert!(matches!(
            image(&rig, bad),
            Err(Error::InvalidImageDescription(_))
        ));
    }
}
