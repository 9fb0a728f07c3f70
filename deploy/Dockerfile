# The JVM image, with an AOT cache. From the project's root, after `mvn package`:
#   docker build -f deploy/Dockerfile -t pgreflex .
# `--target plain` leaves the cache out. In the release archive, add `--build-arg APP=app`.

# Any Debian or Ubuntu with Java 25.
ARG BASE=eclipse-temurin:25-jre

FROM $BASE AS plain
ARG APP=target/quarkus-app
COPY $APP/lib /opt/pgreflex/app/lib
COPY $APP/quarkus /opt/pgreflex/app/quarkus
COPY $APP/app /opt/pgreflex/app/app
COPY $APP/quarkus-run.jar /opt/pgreflex/app/
COPY pgreflex /opt/pgreflex/
ENV PATH=/opt/pgreflex:$PATH PGREFLEX_HOST=0.0.0.0 PGREFLEX_CACHE_DIR=/var/cache/pgreflex
# Any user may make a private folder there.
RUN install -d -m 1777 /var/cache/pgreflex
VOLUME /var/cache/pgreflex
WORKDIR /etc/pgreflex
USER 65534:65534
EXPOSE 8080
ENTRYPOINT ["pgreflex"]
CMD ["run"]

# The cache is trained on real changes. The PostgreSQL that makes them stays behind in this stage.
FROM plain AS training
USER 0
RUN apt-get update -q \
 && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends postgresql openssl
COPY deploy/rehearse.sh /opt/pgreflex/deploy/
# A cache fits heaps either below or above 32 GB, so the builder's own memory must not decide.
RUN PGREFLEX_JAVA_OPTS=-Xmx1g pgreflex train

FROM plain
COPY --from=training /opt/pgreflex/app/pgreflex.aot /opt/pgreflex/app/
