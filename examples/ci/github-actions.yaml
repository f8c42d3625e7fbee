# Save as .github/workflows/test.yaml. Set the variables FEDERATION_URL and FEDCTL_URL (your copy of fedctl.jar), and
# the secret FEDERATION_TOKEN.
on: push
jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - env:
          FEDERATION_URL: ${{ vars.FEDERATION_URL }}
          FEDERATION_TOKEN: ${{ secrets.FEDERATION_TOKEN }}
          FEDCTL_URL: ${{ vars.FEDCTL_URL }}
        # With exec, the signal that cancels the step reaches fedctl, which cancels the Job.
        run: |
          curl -fsSL -o fedctl.jar "$FEDCTL_URL"
          exec java -jar fedctl.jar run -n ci -f job.yaml --timeout 30m
