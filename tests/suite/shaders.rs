//! The shaders translate for Metal and DirectX 12, on which the other tests do not run here.

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};

#[test]
fn every_entry_point_translates_to_msl_and_hlsl_without_optional_capabilities() {
    for (source, entry_points) in [
        (include_str!("../../shaders/canvas.wgsl"), 6),
        (include_str!("../../shaders/density.wgsl"), 1),
        (include_str!("../../shaders/overlay.wgsl"), 2),
    ] {
        let module = naga::front::wgsl::parse_str(source).unwrap();
        let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
            .validate(&module)
            .unwrap();

        let options = msl::Options {
            lang_version: (2, 1),
            ..msl::Options::default()
        };
        let (_, metal) =
            msl::write_string(&module, &info, &options, &msl::PipelineOptions::default()).unwrap();
        assert_eq!(
            metal.entry_point_names.iter().flatten().count(),
            entry_points
        );

        let mut text = String::new();
        let options = hlsl::Options::default();
        let pipeline = hlsl::PipelineOptions::default();
        let directx = hlsl::Writer::new(&mut text, &options, &pipeline)
            .write(&module, &info, None)
            .unwrap();
        assert_eq!(
            directx.entry_point_names.iter().flatten().count(),
            entry_points
        );
    }
}
