import { Ban, Check, CircleAlert, CircleHelp, Clock, LoaderCircle } from "lucide-react";
import { lazy } from "react";
import { useChat, useChatState } from "@/features/chat/context";
import { Reasoning } from "@/features/chat/Reply";
import { type Step, stepText } from "@/features/chat/rows";
import { isActive } from "@/features/chat/state";
import { countsOf } from "@/features/changes/diff";
import { Counts, DiffView } from "@/features/changes/DiffView";
import { FileButtons } from "@/features/files/FileButtons";
import { StoredPicture } from "@/features/files/Pictures";
import { PassageLinks } from "@/features/knowledge/PassageLink";
import { citedIn } from "@/features/knowledge/passages";
import { t } from "@/strings";
import { baseName, seconds } from "@/strings/format";
import { Button } from "@/ui/Button";
import { Disclosure } from "@/ui/Disclosure";
import { Guarded, Note } from "@/ui/Notes";
import { useNow } from "@/ui/time";
import { attempt } from "@/ui/toasts";
import { Arguments, Output } from "./Arguments";
import { describeCall, outcomeOf, valuesOf } from "./describe";
import { useDeed } from "./useDeed";

const Subagents = lazy(() => import("@/features/subagents/Subagents"));

export const STEP_ICONS = {
  doing: <LoaderCircle className="animate-spin" />,
  done: <Check className="text-ok" />,
  failed: <CircleAlert className="text-danger" />,
  skipped: <Ban />,
  stopped: <Ban />,
  unknown: <CircleHelp className="text-warn" />,
  waiting: <Clock />,
};

export function StepLine({ step, sought }: { step: Step; sought: string }) {
  const { result, reasoning } = step;
  const live = useChatState((state) => state.running[step.call.id]);
  const call = live?.call ?? step.call; // the user may have edited it
  const isRunning = useChatState(isActive);
  // A call that was left with no result, as by a crash, may have done its work.
  const outcome = result ? outcomeOf(result) : live ? "doing" : isRunning ? "waiting" : "unknown";
  const values = valuesOf(call);
  const deed = useDeed(call);
  const made = outcome === "done" && call.name === "save" && typeof values.path === "string" && values.path;
  const summary = (
    <>
      {STEP_ICONS[outcome]}
      <span className="truncate">{describeCall(call, outcome, deed)}</span>
      {result?.diff && <Counts {...countsOf(result.diff)} />}
      {live && <Elapsed since={live.since} />}
    </>
  );
  const isSought = !!sought && stepText(step).toLowerCase().includes(sought.toLowerCase());
  const output = result?.text ?? live?.output;
  return (
    <>
      <Disclosure summary={summary} isOpenAtFirst={isSought} actions={made && <FileButtons path={made} />}>
        <div className="mb-2 ml-2 flex flex-col gap-2 border-l pl-4">
          {reasoning && <Reasoning text={reasoning} />}
          {result?.diff ? (
            <>
              <DiffView diff={result.diff} />
              <Disclosure summary={t.steps.input}>
                <Arguments values={values} />
              </Disclosure>
            </>
          ) : Object.keys(values).length ? (
            <Arguments values={values} />
          ) : (
            <Output label={t.steps.input} text={call.arguments} />
          )}
          {output && !result?.diff && <Output label={t.steps.output} text={output} isLive={!result} />}
        </div>
      </Disclosure>
      {call.name === "subagent" && (
        <Guarded waiting={null}>
          <Subagents call={call.id} isRunning={outcome === "doing"} />
        </Guarded>
      )}
      {call.name === "rag" && result && <PassageLinks cited={citedIn(result.text)} />}
      {result?.images.map((image) => (
        <StoredPicture key={image.blob} image={image} />
      ))}
      {outcome === "failed" && <Locked problem={result?.text ?? ""} />}
    </>
  );
}

function Elapsed({ since }: { since: number }) {
  const elapsed = Math.floor((useNow() - since) / 1000);
  return elapsed >= 3 && <span className="text-caption whitespace-nowrap tabular-nums">{seconds(elapsed)}</span>;
}

/** The one failure of a call that only the user can mend. */
function Locked({ problem }: { problem: string }) {
  const chat = useChat();
  const path = /(.+): Locked by another program/.exec(problem)?.[1];
  if (!path) return null;
  const name = baseName(path);
  const again = () => attempt(chat.api.post("/messages", { body: { text: t.steps.closedMessage(name) } }));
  return (
    <Note tone="danger" actions={<Button onClick={again}>{t.common.tryAgain}</Button>}>
      {t.steps.locked(name)}
    </Note>
  );
}
