# omicsweep run sweep.yaml -o run --cluster slurm.yaml
type: slurm            # or pbs, sge, lsf
maximum_jobs: 16       # jobs come and go with the work
cores: 8               # for each job, one worker each
memory: 32GB           # for each job
walltime: "04:00:00"
# queue: normal
# account: my-lab
# interface: ib0       # the network between this machine and the nodes
# job_script_prologue: [module load python]
