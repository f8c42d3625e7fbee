apiVersion: example.com/v1
kind: Sample
metadata: {name: scalars}
booleans: [yes, No, ON, off, y, N, True, tRUE, 'yes', "on", yess]
nulls: [~, null, Null, NULL, nULL, '', "~"]
modes: [0644, 0o644, 0755, 0999, -0644, '0644', 00, 0x1F, 0b101, 1_000, +7]
floats: [1.0, 1.10, .5, 5., 1e3, 1E-2, 1.5e+3, -.5, 1e, 1.2.3, 1_0.5]
neither: [2024-02-29, 2024-02-29T10:00:00Z, 12:30, 8080:80, 1h30m, v1.10, 0x, 1.0.0-rc1, =, <<]
commits: [1234567, 123e456, 12345e1, 0123456, 0e12345, abc1234]
tagged: [!!str 1, !!str yes, !!int "7", !!float 1, !!binary aGk=, !other 5]
keys: {on: a, no: b, 80: c, 0644: d, 1.5: e, "y": f}
