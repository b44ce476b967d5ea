//go:build long && unix

package kubernetes_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/retick/retick/internal/child"
)

type pod struct {
	Metadata struct {
		Name                string
		Labels, Annotations map[string]string
	}
	Spec struct {
		Containers []struct {
			Name          string
			Command, Args []string
			VolumeMounts  []struct{ MountPath string }
			Env           []struct {
				Name, Value string
				ValueFrom   struct{ FieldRef struct{ FieldPath string } }
			}
		}
	}

	cmd      *exec.Cmd
	log      strings.Builder
	ended    chan struct{}
	evicted  bool
	reported bool
}

// shard counts from one, where the Job's indexes count from zero.
func (p *pod) shard() int {
	index, _ := strconv.Atoi(p.Metadata.Labels["batch.kubernetes.io/job-completion-index"])
	return index + 1
}

// kubelet stands in for a node: it runs each pod's command as a process, and reports how that ended.
type kubelet struct {
	*cluster
	// image is a folder with the program, and volume the one that stands for the claim.
	image, volume string
	// values replace those of the manifest's environment.
	values map[string]string
	pods   []*pod
}

// run serves a job's pods until the job ends, and returns its last condition. It calls each now and then.
func (k *kubelet) run(job string, each func()) (ending string) {
	k.pods = nil
	k.kubectl("create", "job", "--from=cronjob/retick", job)
	k.await("job "+job, func() bool {
		var list struct{ Items []*pod }
		k.get(&list, "pods", "--selector", "batch.kubernetes.io/job-name="+job)
		for _, p := range list.Items {
			if !slices.ContainsFunc(k.pods, func(q *pod) bool { return q.Metadata.Name == p.Metadata.Name }) {
				k.start(p)
			}
		}
		each()
		for _, p := range k.pods {
			k.report(p)
		}
		var got struct {
			Status struct {
				Conditions []struct{ Type, Reason string }
			}
		}
		k.get(&got, "job", job)
		for _, condition := range got.Status.Conditions {
			if condition.Type == "Complete" || condition.Type == "Failed" {
				ending = condition.Type + ": " + condition.Reason
			}
		}
		return ending != ""
	})
	return ending
}

func (k *kubelet) start(p *pod) {
	container := p.Spec.Containers[0]
	p.cmd = child.Command(k.Context(), container.Command[0], slices.Concat(container.Command[1:], container.Args)...)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = k.image, &p.log, &p.log
	p.cmd.Env = []string{"PATH=" + k.image + string(filepath.ListSeparator) + os.Getenv("PATH")}
	for _, v := range container.Env {
		if from, key, found := strings.Cut(strings.TrimSuffix(v.ValueFrom.FieldRef.FieldPath, "']"), "['"); found {
			v.Value = map[string]map[string]string{"metadata.labels": p.Metadata.Labels, "metadata.annotations": p.Metadata.Annotations}[from][key]
		}
		if inside, mounted := strings.CutPrefix(v.Value, container.VolumeMounts[0].MountPath); mounted {
			v.Value = k.volume + inside
		}
		if value, replaced := k.values[v.Name]; replaced {
			v.Value = value
		}
		p.cmd.Env = append(p.cmd.Env, v.Name+"="+v.Value)
	}
	k.must(p.cmd.Start())
	p.ended, k.pods = make(chan struct{}), append(k.pods, p)
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // report reads the status
	}()
}

// evict kills a pod with no warning, as the loss of its node would.
func (k *kubelet) evict(p *pod) {
	p.evicted = true
	k.must(child.Kill(p.cmd))
	<-p.ended
}

func (k *kubelet) report(p *pod) {
	select {
	case <-p.ended:
	default:
		return
	}
	if p.reported {
		return
	}
	phase, code, conditions := "Succeeded", p.cmd.ProcessState.ExitCode(), ""
	if p.evicted {
		code, conditions = 128+int(syscall.SIGKILL), `{"type": "DisruptionTarget", "status": "True", "reason": "TerminationByKubelet"}`
	}
	if code != 0 {
		phase = "Failed"
	}
	p.reported = true
	k.kubectl("patch", "pod", p.Metadata.Name, "--subresource", "status", "--type", "merge", "--patch", fmt.Sprintf(
		`{"status": {"phase": %q, "conditions": [%s], "containerStatuses": [{"name": %q, "image": "retick", "imageID": "", "ready": false,
		"restartCount": 0, "state": {"terminated": {"exitCode": %d}}}]}}`, phase, conditions, p.Spec.Containers[0].Name, code))
}
