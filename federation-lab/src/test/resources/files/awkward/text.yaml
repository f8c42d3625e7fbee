apiVersion: example.com/v1
kind: Sample
metadata: {name: text}
# A comment, with: a colon and {{ braces }}
script: |
  #!/bin/sh
  echo "a: b" # kept
  	tabbed

  --- not a separator
kept: |+
  end

stripped: >-
  one
  two

    three
indented: |2
    four spaces
plain: runs
  over lines # dropped
quoted: "it\'s a \"quote\", \u00e9, \x41 and \
  a joined line"
single: 'it''s \n'
url: http://example.com/a#b?c=d
wide: héllo 世界 😀
empty:
dashes:
- - a
  - b
-
- ? long key
  : value
