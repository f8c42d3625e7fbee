# Save as .github/workflows/test.yaml. Set the variables FEDERATION_URL and FEDCTL_URL (your copy of fedctl.jar).
# The server needs an OIDC rule for this repository, with its own URL as the audience. Without one, set FEDERATION_TOKEN
# from a secret in place of FEDERATION_GITHUB_AUDIENCE.
on: push
jobs:
  test:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - env:
          FEDERATION_URL: ${{ vars.FEDERATION_URL }}
          FEDERATION_GITHUB_AUDIENCE: ${{ vars.FEDERATION_URL }}
          FEDCTL_URL: ${{ vars.FEDCTL_URL }}
        # With exec, the signal that cancels the step reaches fedctl, which cancels the Job.
        run: |
          curl -fsSL -o fedctl.jar "$FEDCTL_URL"
          exec java -jar fedctl.jar run -n ci -f job.yaml --timeout 30m
