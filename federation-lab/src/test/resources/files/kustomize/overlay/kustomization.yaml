resources: [../base]
namePrefix: nightly-
images: [{name: app, newTag: "1.10"}]
