# Add to .gitlab-ci.yml. Set the variables FEDERATION_URL and FEDCTL_URL (your copy of fedctl.jar).
# The server needs an OIDC rule for this project, with its own URL as the audience. Without one, drop id_tokens and set
# FEDERATION_TOKEN as a masked variable.
test:
  image: eclipse-temurin:21-jre-jammy
  # The ID token lasts this long.
  timeout: 40m
  id_tokens:
    FEDERATION_TOKEN:
      aud: $FEDERATION_URL
  script:
    - curl -fsSL -o fedctl.jar "$FEDCTL_URL"
    - java -jar fedctl.jar run -n ci -f job.yaml --name "job-$CI_JOB_ID" --timeout 30m
  # For a runner that kills the script without a signal first.
  after_script:
    - if [ "$CI_JOB_STATUS" = canceled ]; then java -jar fedctl.jar cancel -n ci "job-$CI_JOB_ID"; fi
