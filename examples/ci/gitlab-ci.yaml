# Add to .gitlab-ci.yml. Set the variables FEDERATION_URL, FEDCTL_URL (your copy of fedctl.jar) and, masked,
# FEDERATION_TOKEN.
test:
  image: eclipse-temurin:21-jre-jammy
  script:
    - curl -fsSL -o fedctl.jar "$FEDCTL_URL"
    - java -jar fedctl.jar run -n ci -f job.yaml --name "job-$CI_JOB_ID" --timeout 30m
  # For a runner that kills the script without a signal first.
  after_script:
    - if [ "$CI_JOB_STATUS" = canceled ]; then java -jar fedctl.jar cancel -n ci "job-$CI_JOB_ID"; fi
