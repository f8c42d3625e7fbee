package dev.federation.server.runtime.loop;

import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Chores that need no haste, such as storing snapshots, run on a schedule of their own and call the loop. */
@Configuration(proxyBeanMethods = false)
@EnableScheduling
class LoopConfiguration {}
