server:
  port: 8080
  # An ID token that lists 200 groups has about 10 KB.
  max-http-request-header-size: 48KB

management:
  server:
    port: 8081
    address: ${server.address:}
    # It would take over server.ssl, and probes and scrapes expect plain HTTP.
    ssl.enabled: false
  endpoints.web.exposure.include: health,prometheus
  endpoint.health.probes.enabled: true
  endpoint.health.group.readiness.include: readinessState,database

spring:
  application.name: federation-server
  main:
    banner-mode: "off"
    log-startup-info: false
  # Watches and long polls never finish by themselves, so a stop waits only this long for open requests.
  lifecycle.timeout-per-shutdown-phase: 2s
  web.resources.add-mappings: false
  jackson.default-property-inclusion: non_null
  datasource.hikari:
    pool-name: federation
    maximum-pool-size: 10
    minimum-idle: 2
    # Whatever the database's default: the fence must see a lease that was taken while it waited.
    transaction-isolation: TRANSACTION_READ_COMMITTED
    connection-timeout: 3000
    validation-timeout: 1000
    data-source-properties:
      ApplicationName: federation-server
      reWriteBatchedInserts: true
      # Of several hosts in the URL, the one that takes writes.
      targetServerType: primary
      # Otherwise the driver passes over a promoted replica for 10 s.
      hostRecheckSeconds: 1
      connectTimeout: 5
      socketTimeout: 60
      tcpKeepAlive: true
      # The detail of an error quotes the row, which may hold a user's data.
      logServerErrorDetail: false
  jpa.properties.hibernate.type.json_format_mapper: jackson3

logging.level:
  root: warn
  dev.federation: info
  # A failed start is reported once, by FederationServer. These would repeat it with a stack trace.
  org.springframework.boot.SpringApplication: "off"
  org.springframework.boot.diagnostics: "off"
  org.springframework.boot.web.server.reactive.context: error
  # It would quote a malformed URL, password included.
  org.postgresql.Driver: "off"
  org.postgresql.util.PGPropertyUtil: "off"
  # A database that fails is reported once, by DatabaseHealth. These would repeat it for each connection or statement.
  com.zaxxer.hikari.pool: error
  org.hibernate.orm.jdbc.error: error
  # A failed lookup is reported by the request that needed it.
  com.github.benmanes.caffeine: error
  # A check reports its own failed call. This would add a stack trace for each try, and may quote the reply.
  reactor.netty.http.client: "off"
  # It would write a line for each header of every request that is malformed or cut off, whoever sent it.
  reactor.netty.http.server.HttpServerOperations: error
