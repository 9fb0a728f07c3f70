name: build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  MAVEN_ARGS: -B --no-transfer-progress
  # Shows the warnings of the Quarkus build, which .mvn/jvm.config hides for Maven 3.8's sake.
  MAVEN_OPTS: -Dorg.slf4j.simpleLogger.log.io.quarkus.maven.BuildMojo=info

jobs:
  test:
    name: PostgreSQL ${{ matrix.postgres }}, JDK ${{ matrix.java }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        postgres: [14.25.0, 15.20.0, 16.16.0, 17.12.0, 18.7.0]
        java: [17, 25]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: "${{ matrix.java }}", cache: maven }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: .ci/run -Dpostgres.version=${{ matrix.postgres }}

  jvm-image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 25, cache: maven }
      - name: Test the archive, its AOT cache and a fresh clone
        run: mvn verify -DexcludedGroups= -Dtest=ManifestsTest -Dit.test=PackageIT,ReleaseIT
      - uses: actions/upload-artifact@v4
        with: { name: archive, path: target/pgreflex-*.tar.gz }
      - name: Build the overlays
        run: for folder in k8s/base k8s/overlays/*; do kubectl kustomize "$folder" >/dev/null; done
      - run: docker build -f deploy/Dockerfile -t pgreflex:0.1.0 .
      - name: See that the image can use its cache
        run: >-
          docker run --rm --memory 512m
          -e PGREFLEX_JAVA_OPTS='-XX:AOTMode=on -XX:AOTCache=/opt/pgreflex/app/pgreflex.aot'
          pgreflex:0.1.0 --version
      - run: .ci/try-image

  native:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: graalvm/setup-graalvm@v1
        with: { distribution: graalvm-community, java-version: 25, cache: maven }
      - name: Build the executable, and test it
        run: mvn verify -Dnative -Dtest=ManifestsTest
      - uses: actions/upload-artifact@v4
        with: { name: native, path: target/*-runner }
      - name: Build an application natively, and kill it
        run: >-
          mvn verify -Plong -Dtest=None -Dsurefire.failIfNoSpecifiedTests=false
          -Dnative.image.path="$(ls "$PWD"/target/*-runner)" -Dit.test='ApplicationIT#theLedger*'
      - run: docker build -f deploy/Dockerfile.native -t pgreflex:0.1.0 .
      - run: .ci/try-image
