package dev.federation.server.runtime.loop;

import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Enables scheduled tasks. Work that is not urgent, such as storing snapshots, runs as one and calls the loop. */
@Configuration(proxyBeanMethods = false)
@EnableScheduling
class LoopConfiguration {}
