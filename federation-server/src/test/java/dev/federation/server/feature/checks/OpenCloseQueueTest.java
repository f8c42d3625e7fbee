package dev.federation.server.feature.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;

class OpenCloseQueueTest {
    private final OpenCloseQueue<Integer, String> backlog = new OpenCloseQueue<>();
    private final List<String> heard = new ArrayList<>();
    private final BaseSubscriber<String> reader = new BaseSubscriber<>() {
        @Override
        protected void hookOnSubscribe(Subscription subscription) {}

        @Override
        protected void hookOnNext(String change) {
            heard.add(change);
        }
    };

    @Test
    void aReaderThatKeepsUpHearsEverythingAlsoFromBeforeItCame() {
        backlog.opened(1, "open 1");
        backlog.changes().subscribe(heard::add);
        backlog.opened(2, "open 2");
        backlog.closed(1, "close 1");

        assertThat(heard).containsExactly("open 1", "open 2", "close 1");
    }

    @Test
    void whatCameAndWentWhileTheReaderWasBehindIsNotKeptAndWhatOpenedAgainIsClosedFirst() {
        backlog.opened(0, "open 0");
        backlog.opened(1, "open 1");
        backlog.changes().subscribe(reader);
        reader.request(1);

        for (int key = 2; key < 100_000; key++) {
            backlog.opened(key, "open " + key);
            backlog.closed(key, "close " + key);
            backlog.closed(0, "close 0");
            backlog.opened(0, "open 0 after " + key);
        }
        reader.requestUnbounded();

        assertThat(heard).containsExactly("open 0", "open 1", "close 0", "open 0 after 99999");
    }
}
